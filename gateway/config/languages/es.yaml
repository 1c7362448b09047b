# Spanish. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [sí, si, ya, vale, claro, claro que sí, bueno, bien, muy bien, está bien, de acuerdo, ajá, eso,
  eso es, exacto, correcto, entiendo, entendido, ya veo, perfecto, por supuesto, dale, venga, siga, gracias,
  muchas gracias, eh]
interruptions: [no, espere, espera, pare, alto, un momento, un segundo, perdón, perdone, disculpe, cancele, cancelar,
  incorrecto]
yes_words: [sí, si, vale, claro, claro que sí, correcto, es correcto, exacto, eso es, así es, de acuerdo, está bien,
  perfecto, ok, okay, sí gracias, sí por favor]
no_words: [no, incorrecto, no es correcto, no es así, para nada, no gracias]

say:
  apology: Lo siento, ha habido un problema por nuestra parte. Vuelva a llamar más tarde, por favor.
  hand_over: Lo siento, ha habido un problema. Le paso con una persona del equipo.
  takeover: Disculpe, hemos tenido un problema técnico. Empecemos de nuevo.
  not_understood: Perdone, no le he entendido. ¿Puede repetirlo?
  you_said: "Ha dicho: {text}"
  you_pressed: "Ha marcado: {keys}"
  star: asterisco
  still_there: ¿Sigue ahí?
  one_moment: Un momento, por favor.
  goodbye: Adiós.
  give_up: Lo siento, ahora no puedo ayudarle. Vuelva a llamar, por favor. Adiós.
  no_answer: Lo siento, no tengo respuesta para eso. ¿Puede decirlo de otra forma?
  done: Ya está hecho.
  cancelled: Queda cancelado.
  failed: Lo siento, no se ha podido completar.
  unknown: No puedo saber si se ha completado. Alguien lo comprobará.
  transferring: Un momento, le paso la llamada.
  transfer_failed: Lo siento, no he podido localizar a nadie. ¿En qué más puedo ayudarle?
  read_back: "Se lo repito: {values}."
  is_that_correct: ¿Es correcto?
  say_yes_or_no: Por favor, responda sí o no.
  offer_call: Para aceptar la llamada, marque uno. Para rechazarla, marque dos.
  briefing_caller: Una llamada del {caller}.
  briefing_task: "El motivo es: {task}."
  briefing_request: Quien llama ha pedido hablar con una persona.
  briefing_not_understood: El asistente no ha entendido a quien llama.
  briefing_backend_failure: El asistente ha fallado.

flow:
  how_can_i_help: ¿En qué puedo ayudarle?
  menu: "Puede elegir: {options}. ¿Qué desea?"
  anything_else: ¿Algo más?
  goodbye: Gracias. Adiós.
  give_up: Lo siento, así no avanzamos. Vuelva a llamar, por favor. Adiós.
  not_understood: Perdone, no le he entendido.
  off_topic: Lo siento, con eso no puedo ayudarle.
  still_there: ¿Sigue ahí?
  one_moment: Un momento, por favor.
  take_your_time: Claro. Le escucho.
  nothing_to_cancel: Lo siento, solo puedo cancelar lo acordado en esta llamada.
  no_transfer: Lo siento, no puedo pasarle con una persona.
  closed: Lo siento, ahora está cerrado. Abrimos de nuevo el {hours.opens.day} a las {hours.opens.time}.
  transferring: Un momento, le paso la llamada.
  transfer_failed: Lo siento, no he podido localizar a nadie.
  resume: "Volvamos al tema: {task}."
  confirm: Muy bien. {values}. ¿Es correcto?
  confirm_change: Muy bien. ¿Lo cambio a {values}?
  confirm_cancel: "Para confirmar: ¿cancelo {values}?"
  what_to_change: Claro. ¿Qué debo cambiar?
  which: "¿Cuál: {options}?"
  invalid: Lo siento, eso no es posible.
  past_day: Lo siento, ese día ya ha pasado.
  no_such_day: Lo siento, esa fecha no existe.
  done: "Ya está hecho: {values}."
  changed: Ya está cambiado. Ahora es {values}.
  kept: "Sin cambios: se mantiene {values}."
  cancelled: Queda cancelado.
  dropped: De acuerdo. No se ha guardado nada.
  refused: Lo siento, {values} no está disponible.
  offer: Puedo ofrecerle {values}. ¿Le viene bien?
  nothing_free: Lo siento, no tengo nada libre entonces.
  no_record: Lo siento, no encuentro nada a su nombre.
  which_record: "¿A cuál se refiere: {options}?"
  failed: Lo siento, no se ha podido completar.
  try_again: ¿Lo intento de nuevo?
  cancel_failed: Lo siento, no he podido cancelarlo.
  unknown: Lo siento, no puedo saber si se ha completado. Queda anotado para que alguien lo compruebe.
  pending: Lo siento, todavía se está tramitando, así que aún no puedo confirmarlo.
  lookup_failed: Lo siento, ahora no puedo consultarlo.
  nothing_found: Lo siento, no he encontrado nada.
  choice: "¿Qué desea: {options}?"
  day: ¿Qué día le viene bien?
  part_of_day: "¿Qué le viene mejor: {options}?"
  time: ¿A qué hora?
  number: ¿Cuántos?
  digits: ¿Cuál es el número?
  yes_no: ¿Sí o no?
  text: Dígame.
  date: ¿Cuál es su fecha de nacimiento?
  name: ¿Cómo se llama?
  email: ¿Cuál es su correo electrónico?
  phone: ¿Cuál es su número de teléfono?
  rest_of_date: ¿Y el resto de la fecha?
  rest_of_email: ¿Y el resto de la dirección?
  rest_of_phone: ¿Y el resto del número?

words:
  morning: por la mañana
  afternoon: por la tarde
  evening: por la noche
  yes: sí
  no: no
  or: " o "
  and: " y "
  comma: ", "
  space: " "
  at: arroba
  dot: punto
  dash: guion
  underscore: guion bajo
  plus: más
  apostrophe: apóstrofo
  percent: por ciento
