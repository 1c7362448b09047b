# German. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [ja, jo, jep, jawohl, genau, gut, klar, alles klar, richtig, stimmt, verstehe, ich verstehe,
  in ordnung, ach so, achso, aha, äh, ähm, super, prima, gerne, natürlich, danke, moin]
interruptions: [nein, nee, stopp, stop, halt, moment, warte, warten, falsch, entschuldigung, abbrechen]
yes_words: [ja, jawohl, genau, richtig, korrekt, stimmt, das stimmt, passt, einverstanden, in ordnung, okay, ok,
  gerne, ja bitte]
no_words: [nein, nee, falsch, stimmt nicht, nein danke]

say:
  apology: Entschuldigung, bei uns ist ein Fehler aufgetreten. Bitte rufen Sie später noch einmal an.
  hand_over: Entschuldigung, es ist ein Fehler aufgetreten. Ich verbinde Sie weiter.
  takeover: Entschuldigung, es gab ein technisches Problem. Fangen wir noch einmal an.
  not_understood: Entschuldigung, das habe ich nicht verstanden. Sagen Sie es bitte noch einmal.
  you_said: "Sie haben gesagt: {text}"
  you_pressed: "Sie haben gedrückt: {keys}"
  star: Stern
  still_there: Sind Sie noch da?
  one_moment: Einen Moment, bitte.
  goodbye: Auf Wiederhören.
  give_up: Leider kann ich Ihnen gerade nicht helfen. Bitte rufen Sie noch einmal an. Auf Wiederhören.
  no_answer: Darauf habe ich leider keine Antwort. Können Sie es anders sagen?
  done: Das ist erledigt.
  cancelled: Das ist storniert.
  failed: Das hat leider nicht geklappt.
  unknown: Ich kann nicht sagen, ob das geklappt hat. Jemand wird es prüfen.
  transferring: Einen Moment, ich verbinde Sie.
  transfer_failed: Leider habe ich niemanden erreicht. Wie kann ich sonst helfen?
  read_back: "Ich wiederhole: {values}."
  is_that_correct: Ist das richtig?
  say_yes_or_no: Bitte sagen Sie ja oder nein.
  offer_call: Zum Annehmen drücken Sie die Eins, zum Ablehnen die Zwei.
  briefing_caller: Ein Anruf von {caller}.
  briefing_task: Das Thema ist {task}.
  briefing_request: Es wurde nach einem Mitarbeiter gefragt.
  briefing_not_understood: Der Sprachassistent hat das Anliegen nicht verstanden.
  briefing_backend_failure: Der Sprachassistent ist ausgefallen.

flow:
  how_can_i_help: Wie kann ich helfen?
  menu: "Zur Auswahl: {options}. Was möchten Sie?"
  anything_else: Sonst noch etwas?
  goodbye: Vielen Dank. Auf Wiederhören.
  give_up: Tut mir leid, so kommen wir nicht weiter. Bitte rufen Sie noch einmal an. Auf Wiederhören.
  not_understood: Verzeihung, das habe ich nicht verstanden.
  off_topic: Tut mir leid, dabei kann ich nicht helfen.
  still_there: Sind Sie noch da?
  one_moment: Einen Moment, bitte.
  take_your_time: Natürlich. Ich höre.
  nothing_to_cancel: Tut mir leid, ich kann nur stornieren, was wir in diesem Gespräch vereinbart haben.
  no_transfer: Tut mir leid, ich kann Sie nicht weiterverbinden.
  closed: Tut mir leid, wir haben gerade geschlossen. Wir öffnen wieder {hours.opens.day} um {hours.opens.time}.
  transferring: Einen Moment, ich verbinde Sie.
  transfer_failed: Tut mir leid, ich habe niemanden erreicht.
  resume: Zurück zum Thema {task}.
  confirm: Gut. {values}. Ist das richtig?
  confirm_change: Gut. Stattdessen {values}?
  confirm_cancel: "Zur Sicherheit: Soll ich {values} stornieren?"
  what_to_change: Natürlich. Was soll ich ändern?
  which: "Was genau: {options}?"
  invalid: Tut mir leid, das ist nicht möglich.
  past_day: Tut mir leid, dieser Tag ist schon vorbei.
  no_such_day: Tut mir leid, dieses Datum gibt es nicht.
  done: "Das ist erledigt: {values}."
  changed: Das ist geändert. Es gilt jetzt {values}.
  kept: "Keine Änderung: Es bleibt bei {values}."
  cancelled: Das ist storniert.
  dropped: In Ordnung. Es wurde nichts gespeichert.
  refused: Tut mir leid, {values} ist nicht verfügbar.
  offer: Möglich wäre {values}. Passt Ihnen das?
  nothing_free: Tut mir leid, da habe ich nichts frei.
  no_record: Tut mir leid, ich finde nichts auf Ihren Namen.
  which_record: "Was meinen Sie: {options}?"
  failed: Tut mir leid, das hat nicht geklappt.
  try_again: Soll ich es noch einmal versuchen?
  cancel_failed: Tut mir leid, ich konnte das nicht stornieren.
  unknown: Tut mir leid, ich kann nicht feststellen, ob das geklappt hat. Es ist zur Prüfung vorgemerkt.
  pending: Tut mir leid, das wird noch bearbeitet, ich kann es noch nicht bestätigen.
  lookup_failed: Tut mir leid, das kann ich gerade nicht nachsehen.
  nothing_found: Tut mir leid, ich habe nichts gefunden.
  choice: "Was möchten Sie: {options}?"
  day: Welcher Tag passt Ihnen?
  part_of_day: "Was passt Ihnen: {options}?"
  time: Um wie viel Uhr?
  number: Wie viele?
  digits: Wie lautet die Nummer?
  yes_no: Ja oder nein?
  text: Bitte sprechen Sie.
  date: Wie lautet Ihr Geburtsdatum?
  name: Wie ist Ihr Name?
  email: Wie lautet Ihre E-Mail-Adresse?
  phone: Wie lautet Ihre Telefonnummer?
  rest_of_date: Und der Rest des Datums?
  rest_of_email: Und der Rest der Adresse?
  rest_of_phone: Und der Rest der Nummer?

words:
  morning: Vormittag
  afternoon: Nachmittag
  evening: Abend
  yes: ja
  no: nein
  or: " oder "
  and: " und "
  comma: ", "
  space: " "
  at: at
  dot: Punkt
  dash: Minus
  underscore: Unterstrich
  plus: Plus
  apostrophe: Apostroph
  percent: Prozent
