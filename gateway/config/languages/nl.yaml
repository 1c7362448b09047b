# Dutch. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [ja, jawel, jazeker, oké, goed, is goed, prima, precies, klopt, dat klopt, juist, inderdaad, zeker,
  natuurlijk, duidelijk, begrepen, ik snap het, ik begrijp het, akkoord, top, ga door, dank u, dank u wel, dank je,
  dank je wel, dankjewel, bedankt, eh, ehm]
interruptions: [nee, neen, stop, wacht, wachten, ho, momentje, een moment, sorry, pardon, annuleren, fout, klopt niet]
yes_words: [ja, jawel, jazeker, klopt, dat klopt, correct, juist, precies, akkoord, is goed, dat is goed, prima, oké,
  ok, okay, ja graag]
no_words: [nee, neen, niet, fout, klopt niet, dat klopt niet, nee dank u, nee dank je, nee bedankt]

say:
  apology: Sorry, er is bij ons iets misgegaan. Belt u later nog eens.
  hand_over: Sorry, er is iets misgegaan. Ik verbind u door met een medewerker.
  takeover: Sorry, we hadden een technisch probleem. Laten we opnieuw beginnen.
  not_understood: Sorry, dat heb ik niet verstaan. Kunt u het herhalen?
  you_said: "U zei: {text}"
  you_pressed: "U toetste: {keys}"
  star: sterretje
  still_there: Bent u er nog?
  one_moment: Een ogenblik, alstublieft.
  goodbye: Tot ziens.
  give_up: Sorry, ik kan u nu niet helpen. Belt u later nog eens. Tot ziens.
  no_answer: Sorry, daar heb ik geen antwoord op. Kunt u het anders zeggen?
  done: Dat is geregeld.
  cancelled: Dat is geannuleerd.
  failed: Sorry, dat is niet gelukt.
  unknown: Ik kan niet zien of dat gelukt is. Iemand gaat het nakijken.
  transferring: Een ogenblik, ik verbind u door.
  transfer_failed: Sorry, ik kon niemand bereiken. Waarmee kan ik u verder helpen?
  read_back: "Ik herhaal het even: {values}."
  is_that_correct: Klopt dat?
  say_yes_or_no: Zegt u alstublieft ja of nee.
  offer_call: Toets één om het gesprek aan te nemen. Toets twee om het te weigeren.
  briefing_caller: Een oproep van {caller}.
  briefing_task: Het gaat over {task}.
  briefing_request: De beller vroeg om een medewerker.
  briefing_not_understood: De spraakassistent begreep de beller niet.
  briefing_backend_failure: De spraakassistent is uitgevallen.

flow:
  how_can_i_help: Waarmee kan ik u helpen?
  menu: "U kunt kiezen uit: {options}. Wat wilt u?"
  anything_else: Verder nog iets?
  goodbye: Dank u wel. Tot ziens.
  give_up: Het spijt me, zo komen we niet verder. Belt u later nog eens. Tot ziens.
  not_understood: Sorry, dat heb ik niet verstaan.
  off_topic: Het spijt me, daarmee kan ik niet helpen.
  still_there: Bent u er nog?
  one_moment: Een ogenblik, alstublieft.
  take_your_time: Natuurlijk. Ik luister.
  nothing_to_cancel: Het spijt me, ik kan alleen annuleren wat we in dit gesprek hebben afgesproken.
  no_transfer: Het spijt me, ik kan u niet doorverbinden.
  closed: Het spijt me, we zijn nu gesloten. We zijn {hours.opens.day} om {hours.opens.time} weer open.
  transferring: Een ogenblik, ik verbind u door.
  transfer_failed: Het spijt me, ik kon niemand bereiken.
  resume: Terug naar {task}.
  confirm: Goed. {values}. Klopt dat?
  confirm_change: Goed. Wordt het dan {values}?
  confirm_cancel: "Voor de zekerheid: zal ik {values} annuleren?"
  what_to_change: Natuurlijk. Wat moet ik wijzigen?
  which: "Wat wordt het: {options}?"
  invalid: Het spijt me, dat kan niet.
  past_day: Het spijt me, die dag is al voorbij.
  no_such_day: Het spijt me, die datum bestaat niet.
  done: "Dat is geregeld: {values}."
  changed: Dat is gewijzigd. Het is nu {values}.
  kept: "Geen wijziging: het blijft {values}."
  cancelled: Dat is geannuleerd.
  dropped: In orde. Er is niets opgeslagen.
  refused: Het spijt me, {values} is niet beschikbaar.
  offer: Ik kan u {values} aanbieden. Schikt dat?
  nothing_free: Het spijt me, dan heb ik niets vrij.
  no_record: Het spijt me, ik vind niets op uw naam.
  which_record: "Welke bedoelt u: {options}?"
  failed: Sorry, dat is niet gelukt.
  try_again: Zal ik het opnieuw proberen?
  cancel_failed: Het spijt me, ik kon het niet annuleren.
  unknown: Het spijt me, ik kan niet zien of dat gelukt is. Een collega gaat het nakijken.
  pending: Het spijt me, dat wordt nog verwerkt, dus ik kan het nog niet bevestigen.
  lookup_failed: Het spijt me, dat kan ik nu niet opzoeken.
  nothing_found: Het spijt me, ik heb niets gevonden.
  choice: "Wat wilt u: {options}?"
  day: Welke dag schikt u?
  part_of_day: "Wat schikt u: {options}?"
  time: Hoe laat?
  number: Hoeveel?
  digits: Wat is het nummer?
  yes_no: Ja of nee?
  text: Zegt u het maar.
  date: Wat is uw geboortedatum?
  name: Wat is uw naam?
  email: Wat is uw e-mailadres?
  phone: Wat is uw telefoonnummer?
  rest_of_date: En de rest van de datum?
  rest_of_email: En de rest van het adres?
  rest_of_phone: En de rest van het nummer?

words:
  morning: "'s ochtends"
  afternoon: "'s middags"
  evening: "'s avonds"
  yes: ja
  no: nee
  or: " of "
  and: " en "
  comma: ", "
  space: " "
  at: apenstaartje
  dot: punt
  dash: streepje
  underscore: liggend streepje
  plus: plus
  apostrophe: apostrof
  percent: procent
