# A language model that books installations in the example booking service.
#   LLM_URL=http://127.0.0.1:11434/v1 LLM_MODEL=... gateway chat assistant --config config/llm.yaml

bots:
  assistant:
    greeting: Hello, when shall we come for the installation?
    turns: {mode: adaptive}
    backend:
      dialog:
        type: llm
        base_url: ${LLM_URL:-http://127.0.0.1:11434/v1}
        model: ${LLM_MODEL:-your-model}
        api_key: ${LLM_API_KEY:-}
        prompt: |
          You book installation visits. Find a free day and part of the day, and book it.
    actions:
      booking:                  # the tools submit_booking and cancel_booking
        description: Books the installation.
        confirm: true           # the gateway reads the values back, and submits only on a yes
        parameters:
          day: {type: string, format: date}
          part: {type: string, enum: [morning, afternoon]}
        create:
          url: ${BOOKING_URL:-http://127.0.0.1:8090}/bookings
          body: {phone: "{caller}", day: "{day}", part: "{part}"}
        amend:
          url: ${BOOKING_URL:-http://127.0.0.1:8090}/bookings/{record_id}
          body: {day: "{day}", part: "{part}"}
        cancel: ${BOOKING_URL:-http://127.0.0.1:8090}/bookings/{record_id}
        lookup: ${BOOKING_URL:-http://127.0.0.1:8090}/requests/{request_id}
        safe_to_retry: true
    queries:
      slots:                    # the tool query_slots
        description: Lists the first free slots from a day on.
        parameters:
          day: {type: string, format: date}
        url: ${BOOKING_URL:-http://127.0.0.1:8090}/slots?from={day}
