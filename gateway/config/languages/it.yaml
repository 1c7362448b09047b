# Italian. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [sì, si, già, certo, certamente, va bene, bene, benissimo, d'accordo, esatto, giusto, capisco,
  ho capito, chiaro, perfetto, ecco, infatti, prego, mi dica, grazie, grazie mille, eh, ehm]
interruptions: [no, aspetti, aspetta, stop, si fermi, fermo, un attimo, un momento, scusi, scusa, annulla, annulli,
  sbagliato]
yes_words: [sì, si, certo, esatto, giusto, corretto, va bene, d'accordo, confermo, perfetto, ok, okay, sì grazie,
  sì per favore]
no_words: [no, non, sbagliato, non è giusto, non va bene, no grazie]

say:
  apology: Mi dispiace, si è verificato un problema. La preghiamo di richiamare più tardi.
  hand_over: Mi dispiace, si è verificato un problema. Le passo un operatore.
  takeover: Mi scusi, abbiamo avuto un problema tecnico. Ricominciamo.
  not_understood: Mi scusi, non ho capito. Può ripetere?
  you_said: "Ha detto: {text}"
  you_pressed: "Ha premuto: {keys}"
  star: asterisco
  still_there: È ancora in linea?
  one_moment: Un momento, per favore.
  goodbye: Arrivederci.
  give_up: Mi dispiace, al momento non posso aiutarla. La prego di richiamare. Arrivederci.
  no_answer: Mi dispiace, non so rispondere. Può dirlo in un altro modo?
  done: Fatto.
  cancelled: È stato annullato.
  failed: Mi dispiace, l'operazione non è riuscita.
  unknown: Non so dire se l'operazione è riuscita. Qualcuno lo verificherà.
  transferring: Un momento, trasferisco la chiamata.
  transfer_failed: Mi dispiace, non ha risposto nessuno. In cos'altro posso aiutarla?
  read_back: "Riepilogo: {values}."
  is_that_correct: È corretto?
  say_yes_or_no: Risponda sì o no, per favore.
  offer_call: Per accettare la chiamata, prema uno. Per rifiutarla, prema due.
  briefing_caller: Una chiamata dal {caller}.
  briefing_task: "Il motivo è: {task}."
  briefing_request: Chi chiama ha chiesto un operatore.
  briefing_not_understood: L'assistente vocale non ha capito la richiesta.
  briefing_backend_failure: L'assistente vocale ha avuto un guasto.

flow:
  how_can_i_help: Come posso aiutarla?
  menu: "Può scegliere: {options}. Che cosa desidera?"
  anything_else: Le serve altro?
  goodbye: Grazie. Arrivederci.
  give_up: Mi dispiace, non riusciamo a proseguire. La prego di richiamare. Arrivederci.
  not_understood: Mi scusi, non ho capito.
  off_topic: Mi dispiace, per questo non posso aiutarla.
  still_there: È ancora in linea?
  one_moment: Un momento, per favore.
  take_your_time: Certo. La ascolto.
  nothing_to_cancel: Mi dispiace, posso annullare solo quanto concordato in questa chiamata.
  no_transfer: Mi dispiace, non posso passarle un operatore.
  closed: Mi dispiace, ora siamo chiusi. Riapriamo {hours.opens.day} alle {hours.opens.time}.
  transferring: Un momento, trasferisco la chiamata.
  transfer_failed: Mi dispiace, non ha risposto nessuno.
  resume: "Riprendiamo: {task}."
  confirm: Va bene. {values}. È corretto?
  confirm_change: Va bene. Allora {values}?
  confirm_cancel: "Per conferma: devo annullare {values}?"
  what_to_change: Certo. Che cosa devo cambiare?
  which: "Quale: {options}?"
  invalid: Mi dispiace, non è possibile.
  past_day: Mi dispiace, quel giorno è già passato.
  no_such_day: Mi dispiace, questa data non esiste.
  done: "Fatto: {values}."
  changed: È stato modificato. Ora è {values}.
  kept: "Nessuna modifica: resta {values}."
  cancelled: È stato annullato.
  dropped: D'accordo. Non è stato salvato nulla.
  refused: Mi dispiace, {values} non è disponibile.
  offer: Posso proporle {values}. Le va bene?
  nothing_free: Mi dispiace, in quel momento non ho nulla di libero.
  no_record: Mi dispiace, non trovo nulla a suo nome.
  which_record: "Quale intende: {options}?"
  failed: Mi dispiace, l'operazione non è riuscita.
  try_again: Devo riprovare?
  cancel_failed: Mi dispiace, l'annullamento non è riuscito.
  unknown: Mi dispiace, non so dire se l'operazione è riuscita. Un collega la verificherà.
  pending: Mi dispiace, è ancora in elaborazione, quindi non posso ancora confermarlo.
  lookup_failed: Mi dispiace, al momento non posso verificarlo.
  nothing_found: Mi dispiace, non ho trovato nulla.
  choice: "Che cosa desidera: {options}?"
  day: Quale giorno preferisce?
  part_of_day: "Che cosa preferisce: {options}?"
  time: A che ora?
  number: Quanti?
  digits: Qual è il numero?
  yes_no: Sì o no?
  text: Mi dica.
  date: Qual è la sua data di nascita?
  name: Come si chiama?
  email: Qual è il suo indirizzo e-mail?
  phone: Qual è il suo numero di telefono?
  rest_of_date: E il resto della data?
  rest_of_email: E il resto dell'indirizzo?
  rest_of_phone: E il resto del numero?

words:
  morning: mattina
  afternoon: pomeriggio
  evening: sera
  yes: sì
  no: no
  or: " o "
  and: " e "
  comma: ", "
  space: " "
  at: chiocciola
  dot: punto
  dash: trattino
  underscore: trattino basso
  plus: più
  apostrophe: apostrofo
  percent: percento
