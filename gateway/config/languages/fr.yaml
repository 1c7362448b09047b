# French. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [oui, ouais, d'accord, dac, bien, très bien, bon, c'est bon, c'est ça, voilà, exact, exactement,
  tout à fait, en effet, effectivement, je vois, je comprends, entendu, bien sûr, parfait, super, ça marche, allez-y,
  merci, merci beaucoup, euh, hum]
interruptions: [non, stop, attendez, attends, arrêtez, arrête, un instant, une seconde, pardon, excusez-moi, annulez,
  faux, pas du tout, pas d'accord]
yes_words: [oui, ouais, d'accord, c'est ça, c'est bien ça, c'est correct, c'est bon, exact, exactement, tout à fait,
  bien sûr, parfait, ok, okay, oui merci, oui s'il vous plaît]
no_words: [non, pas, pas du tout, c'est faux, ce n'est pas ça, c'est pas ça, pas d'accord, non merci]

say:
  apology: Désolé, un problème est survenu de notre côté. Veuillez rappeler plus tard.
  hand_over: Désolé, un problème est survenu. Je vous passe un conseiller.
  takeover: Désolé, nous avons eu un problème technique. Reprenons depuis le début.
  not_understood: Pardon, je n'ai pas compris. Pouvez-vous répéter ?
  you_said: "Vous avez dit : {text}"
  you_pressed: "Vous avez tapé : {keys}"
  star: étoile
  still_there: Êtes-vous toujours là ?
  one_moment: Un instant, s'il vous plaît.
  goodbye: Au revoir.
  give_up: Désolé, je ne peux pas vous aider pour le moment. Veuillez rappeler. Au revoir.
  no_answer: Désolé, je n'ai pas de réponse à cela. Pouvez-vous le dire autrement ?
  done: C'est fait.
  cancelled: C'est annulé.
  failed: Désolé, cela n'a pas abouti.
  unknown: Je ne peux pas savoir si cela a abouti. Quelqu'un va le vérifier.
  transferring: Un instant, je vous mets en relation.
  transfer_failed: Désolé, je n'ai pu joindre personne. Que puis-je faire d'autre pour vous ?
  read_back: "Je récapitule : {values}."
  is_that_correct: Est-ce correct ?
  say_yes_or_no: Répondez par oui ou par non, s'il vous plaît.
  offer_call: Pour prendre l'appel, tapez un. Pour refuser, tapez deux.
  briefing_caller: Un appel du {caller}.
  briefing_task: "Le motif : {task}."
  briefing_request: L'appelant a demandé un conseiller.
  briefing_not_understood: L'assistant vocal n'a pas compris l'appelant.
  briefing_backend_failure: L'assistant vocal est en panne.

flow:
  how_can_i_help: Que puis-je faire pour vous ?
  menu: "Au choix : {options}. Que souhaitez-vous ?"
  anything_else: Autre chose ?
  goodbye: Merci. Au revoir.
  give_up: Désolé, nous n'y arrivons pas. Veuillez rappeler. Au revoir.
  not_understood: Pardon, je n'ai pas compris.
  off_topic: Désolé, je ne peux pas vous aider sur ce point.
  still_there: Êtes-vous toujours là ?
  one_moment: Un instant, s'il vous plaît.
  take_your_time: Bien sûr. Je vous écoute.
  nothing_to_cancel: Désolé, je ne peux annuler que ce qui a été convenu pendant cet appel.
  no_transfer: Désolé, je ne peux pas vous passer quelqu'un.
  closed: Désolé, nous sommes fermés. Nous rouvrons {hours.opens.day} à {hours.opens.time}.
  transferring: Un instant, je vous mets en relation.
  transfer_failed: Désolé, je n'ai pu joindre personne.
  resume: "Reprenons : {task}."
  confirm: Très bien. {values}. Est-ce correct ?
  confirm_change: Très bien. Plutôt {values} ?
  confirm_cancel: "Pour confirmer : dois-je annuler {values} ?"
  what_to_change: Bien sûr. Que dois-je modifier ?
  which: "Que préférez-vous : {options} ?"
  invalid: Désolé, ce n'est pas possible.
  past_day: Désolé, ce jour est déjà passé.
  no_such_day: Désolé, cette date n'existe pas.
  done: "C'est fait : {values}."
  changed: C'est modifié. C'est maintenant {values}.
  kept: "Aucun changement : cela reste {values}."
  cancelled: C'est annulé.
  dropped: D'accord. Rien n'a été enregistré.
  refused: Désolé, {values} n'est pas disponible.
  offer: Je peux vous proposer {values}. Cela vous convient-il ?
  nothing_free: Désolé, je n'ai rien de libre à ce moment-là.
  no_record: Désolé, je ne trouve rien à votre nom.
  which_record: S'agit-il de {options} ?
  failed: Désolé, cela n'a pas abouti.
  try_again: Dois-je réessayer ?
  cancel_failed: Désolé, je n'ai pas pu l'annuler.
  unknown: Désolé, je ne peux pas savoir si cela a abouti. Un collègue va le vérifier.
  pending: Désolé, c'est encore en cours de traitement, je ne peux pas encore le confirmer.
  lookup_failed: Désolé, je ne peux pas le vérifier pour le moment.
  nothing_found: Désolé, je n'ai rien trouvé.
  choice: "Que souhaitez-vous : {options} ?"
  day: Quel jour vous convient ?
  part_of_day: "Que préférez-vous : {options} ?"
  time: À quelle heure ?
  number: Combien ?
  digits: Quel est le numéro ?
  yes_no: Oui ou non ?
  text: Je vous écoute.
  date: Quelle est votre date de naissance ?
  name: Quel est votre nom ?
  email: Quelle est votre adresse e-mail ?
  phone: Quel est votre numéro de téléphone ?
  rest_of_date: Et le reste de la date ?
  rest_of_email: Et le reste de l'adresse ?
  rest_of_phone: Et le reste du numéro ?

words:
  morning: matin
  afternoon: après-midi
  evening: soir
  yes: oui
  no: non
  or: " ou "
  and: " et "
  comma: ", "
  space: " "
  at: arobase
  dot: point
  dash: tiret
  underscore: tiret bas
  plus: plus
  apostrophe: apostrophe
  percent: pour cent
