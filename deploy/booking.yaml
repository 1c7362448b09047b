# The gateway of docker-compose.yml: 100 is a parrot, and 101 books a visit. config/booking.yaml is the fuller bot.
# GATEWAY_NODE, a digit, keeps several on one host apart.
sip:
  listen: 127.0.0.1:507${GATEWAY_NODE:-0}
http:
  listen: 127.0.0.1:808${GATEWAY_NODE:-0}
trunk:
  server: sip:127.0.0.1:5060
media:
  ports: 2${GATEWAY_NODE:-0}002-2${GATEWAY_NODE:-0}999
data_dir: ${STATE_DIRECTORY:-data}

defaults:
  turns: {mode: adaptive}
  transfer: {fallback: "200"}

bots:
  parrot:
    numbers: ["100"]
    greeting: Hello, I am a parrot. Say something and I will repeat it. You can interrupt me at any time.

  booking:
    numbers: ["101"]
    greeting: Hello, this is the installation service. What day suits you for the visit?
    actions:
      book:
        description: Book the installation visit.
        create:
          url: http://127.0.0.1:8090/bookings
          body: {phone: "{caller}", day: "{day}", part: "{part}"}
        amend:
          url: http://127.0.0.1:8090/bookings/{record_id}
          body: {day: "{day}", part: "{part}"}
        cancel: http://127.0.0.1:8090/bookings/{record_id}
        lookup: http://127.0.0.1:8090/requests/{request_id}
    backend:
      dialog:
        type: flow
        start: book
        tasks:
          book:
            title: your appointment
            action: book
            fields:
              day: {type: day, max: 90, ask: "What day suits you?"}
              part: {type: part_of_day, options: [morning, afternoon], ask: "Morning or afternoon?"}
            say:
              confirm: "All right. {day.weekday} {part}, {day.date}. Shall I book that?"
              done: I have booked {values}.
