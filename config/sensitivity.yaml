# Three bots that differ in how readily they stop, and one that cannot be stopped. Interrupt each, and compare:
#   gateway serve --config config/sensitivity.yaml
#   gateway call sip:explainer@127.0.0.1 --say "Wait a moment" --at 2s

defaults:
  turns: {mode: adaptive}

bots:
  survey:                       # yes/no questions: answers are short, soft and early
    greeting: Thank you for taking part in our survey. Were you happy with our technician's visit?
    barge_in: {sensitivity: 0.8}

  reception:                    # general: the defaults
    greeting: Hello, you have reached the service desk. Tell me in your own words what we can do for you.
    barge_in: {sensitivity: 0.5}

  explainer:                    # long explanations: listeners murmur along, and a pause would break the flow
    greeting: >-
      Here is how to set up your router. First, connect the grey cable to the wall socket. Then plug in the power supply
      and wait until the light on the left stops blinking, which can take up to three minutes.
    barge_in: {sensitivity: 0.3, on_speech: duck, acknowledgements: [done, makes sense]}

  notice:                       # not a sensitivity: this greeting always plays whole
    greeting:
      text: This call is recorded for quality assurance. How can I help you?
      interruptible: false
