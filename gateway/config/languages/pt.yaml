# Portuguese. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [sim, pois, é, tá, tá bom, tá bem, está bem, está bom, certo, claro, isso, exato, exatamente,
  entendi, entendo, percebo, sei, perfeito, ótimo, beleza, tudo bem, com certeza, obrigado, obrigada, aham, uhum, hum]
interruptions: [não, espere, espera, peraí, pare, um momento, um minuto, desculpe, desculpa, cancele, cancelar,
  errado]
yes_words: [sim, certo, está certo, correto, isso, isso mesmo, exato, claro, está bem, tá bom, pode ser, confirmo,
  perfeito, ok, okay, sim obrigado, sim obrigada, sim por favor]
no_words: [não, errado, está errado, não é isso, não obrigado, não obrigada]

say:
  apology: Desculpe, ocorreu um problema do nosso lado. Por favor, ligue mais tarde.
  hand_over: Desculpe, ocorreu um problema. Vou transferir a chamada para um colega.
  takeover: Desculpe, tivemos um problema técnico. Vamos começar de novo.
  not_understood: Desculpe, não entendi. Pode repetir?
  you_said: "Você disse: {text}"
  you_pressed: "Você digitou: {keys}"
  star: asterisco
  still_there: Ainda está na linha?
  one_moment: Um momento, por favor.
  goodbye: Até logo.
  give_up: Desculpe, não posso ajudar neste momento. Por favor, ligue novamente. Até logo.
  no_answer: Desculpe, não tenho resposta para isso. Pode dizer de outra forma?
  done: Está feito.
  cancelled: Está cancelado.
  failed: Desculpe, não foi possível concluir.
  unknown: Não consigo saber se foi concluído. Alguém vai verificar.
  transferring: Um momento, vou transferir a chamada.
  transfer_failed: Desculpe, ninguém atendeu. Em que mais posso ajudar?
  read_back: "Vou repetir: {values}."
  is_that_correct: Está correto?
  say_yes_or_no: Por favor, responda sim ou não.
  offer_call: Para aceitar a chamada, digite um. Para recusar, digite dois.
  briefing_caller: Uma chamada do número {caller}.
  briefing_task: "O assunto é: {task}."
  briefing_request: A pessoa pediu para falar com alguém.
  briefing_not_understood: O assistente não entendeu o pedido.
  briefing_backend_failure: O assistente falhou.

flow:
  how_can_i_help: Como posso ajudar?
  menu: "Pode escolher: {options}. O que deseja?"
  anything_else: Mais alguma coisa?
  goodbye: Agradecemos a chamada. Até logo.
  give_up: Desculpe, não conseguimos avançar. Por favor, ligue novamente. Até logo.
  not_understood: Desculpe, não entendi.
  off_topic: Desculpe, não posso ajudar com isso.
  still_there: Ainda está na linha?
  one_moment: Um momento, por favor.
  take_your_time: Claro. Pode falar.
  nothing_to_cancel: Desculpe, só posso cancelar o que combinamos nesta chamada.
  no_transfer: Desculpe, não posso transferir a chamada para uma pessoa.
  closed: Desculpe, estamos fechados. Voltamos a abrir {hours.opens.day} às {hours.opens.time}.
  transferring: Um momento, vou transferir a chamada.
  transfer_failed: Desculpe, ninguém atendeu.
  resume: "Voltando ao assunto: {task}."
  confirm: Muito bem. {values}. Está correto?
  confirm_change: Muito bem. Mudo para {values}?
  confirm_cancel: "Para confirmar: devo cancelar {values}?"
  what_to_change: Claro. O que devo alterar?
  which: "Qual: {options}?"
  invalid: Desculpe, isso não é possível.
  past_day: Desculpe, esse dia já passou.
  no_such_day: Desculpe, essa data não existe.
  done: "Está feito: {values}."
  changed: Está alterado. Agora é {values}.
  kept: "Sem alterações: continua {values}."
  cancelled: Está cancelado.
  dropped: Está bem. Nada foi guardado.
  refused: Desculpe, {values} não está disponível.
  offer: Posso oferecer {values}. Pode ser?
  nothing_free: Desculpe, não tenho nada livre nesse período.
  no_record: Desculpe, não encontro nada em seu nome.
  which_record: "A qual se refere: {options}?"
  failed: Desculpe, não foi possível concluir.
  try_again: Devo tentar de novo?
  cancel_failed: Desculpe, não consegui cancelar.
  unknown: Desculpe, não consigo saber se foi concluído. Um colega vai verificar.
  pending: Desculpe, ainda está em processamento, por isso ainda não posso confirmar.
  lookup_failed: Desculpe, não consigo consultar isso agora.
  nothing_found: Desculpe, não encontrei nada.
  choice: "O que deseja: {options}?"
  day: Qual dia prefere?
  part_of_day: "O que prefere: {options}?"
  time: A que horas?
  number: Quantos?
  digits: Qual é o número?
  yes_no: Sim ou não?
  text: Pode falar.
  date: Qual é a sua data de nascimento?
  name: Qual é o seu nome?
  email: Qual é o seu e-mail?
  phone: Qual é o seu número de telefone?
  rest_of_date: E o resto da data?
  rest_of_email: E o resto do endereço?
  rest_of_phone: E o resto do número?

words:
  morning: de manhã
  afternoon: à tarde
  evening: à noite
  yes: sim
  no: não
  or: " ou "
  and: " e "
  comma: ", "
  space: " "
  at: arroba
  dot: ponto
  dash: hífen
  underscore: sublinhado
  plus: mais
  apostrophe: apóstrofo
  percent: por cento
