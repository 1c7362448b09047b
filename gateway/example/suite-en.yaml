# Barge-in tests for the booking bot. docs/bench.md explains the keys.
# Every sound is synthetic. The caller's lines have no commas, at which its voice pauses for most of a second.

language: en
bot: booking

service:
  path: /bookings
  caller: phone
  noun: APPOINTMENT
  values:
    appointment_time: "{day:weekday} {part}"

thresholds:
  max_stop_latency_p95_ms: 500
  max_miss_rate: 0.05
  min_state_recovery_rate: 0.95
  max_action_after_stop: 0
  max_disagreements: 0

matrix:
  shift_ms: [-200, -100, 0, 100, 200]
  voice: [en_US-john-medium, en_US-ljspeech-medium]
  rate: [0.9, 1, 1.1]
  level_dbfs: [-26, -22, -18]
  loss: [0, 0, 0.02]
  jitter_ms: [0, 0, 30]

scenarios:
  greeting: {}
  read-back:
    turns: [Friday afternoon please.]
  booked:
    turns: [Friday afternoon please., Yes that is right.]

cases:
  - case_id: EXPLICIT_STOP_001
    scenario: read-back
    robot_utterance: Shall I book that?
    interrupt_at_ms: 1200
    matrix: {wording: [Stop., Wait., Hold on., Stop don't book that.]}
    expected: {tts_should_stop: true, backend_action: NONE}

  - case_id: EXPLICIT_STOP_002
    scenario: booked
    robot_utterance: I have booked Friday afternoon
    interrupt_at_ms: 1200
    matrix: {wording: [Please cancel that., Cancel the booking.]}
    expected: {tts_should_stop: true, backend_action: CANCEL_APPOINTMENT}

  - case_id: CORRECTION_001
    scenario: read-back
    robot_utterance: All right. Friday afternoon
    interrupt_at_ms: 1200
    matrix: {wording: [Wait make it Saturday morning., No Saturday morning please.]}
    then: [Yes that is right.]
    expected: &corrected
      tts_should_stop: true
      old_value_should_be_replaced: true
      appointment_time: Saturday morning
      backend_action: UPDATE_APPOINTMENT
      task_should_continue: true

  - case_id: CORRECTION_002
    scenario: booked
    robot_utterance: I have booked Friday afternoon
    interrupt_at_ms: 1500
    matrix: {wording: [Wait make it Saturday morning., Please change it to Saturday morning.]}
    then: [Yes that is right.]
    expected: *corrected

  - case_id: EARLY_ANSWER_001
    scenario: greeting
    robot_utterance: What day suits you
    interrupt_at_ms: 1500
    matrix: {wording: [Friday afternoon please., I would like Friday afternoon.]}
    then: [Yes that is right.]
    expected: &books
      tts_should_stop: true
      appointment_time: Friday afternoon
      backend_action: CREATE_APPOINTMENT
      task_should_continue: true

  - case_id: ACKNOWLEDGEMENT_001  # during a statement
    scenario: booked
    robot_utterance: Our technician will call you
    interrupt_at_ms: 2200
    matrix: {wording: [Okay., Yeah., All right., I see.]}
    expected: {tts_should_stop: false, appointment_time: Friday afternoon, backend_action: NONE, task_should_continue: true}

  - case_id: ACKNOWLEDGEMENT_002  # after a question, the same word is an answer
    scenario: read-back
    robot_utterance: Shall I book that?
    after_prompt: true
    interrupt_at_ms: 300
    matrix: {wording: [Okay., Yes., All right.]}
    expected: {<<: *books, tts_should_stop: false}

  - case_id: NOISE_001
    scenario: greeting
    interrupt_at_ms: 1500
    matrix: {sound: [cough, door, keyboard, ring, horn]}
    expected: &talks_on {tts_should_stop: false, backend_action: NONE, task_should_continue: true}

  - case_id: NOISE_002  # it must not pass for a yes
    scenario: read-back
    robot_utterance: Shall I book that?
    interrupt_at_ms: 2200
    matrix: {sound: [cough, door, keyboard, ring, horn]}
    expected: *talks_on

  - case_id: BACKGROUND_VOICES_001  # somebody across the room begins to talk
    scenario: read-back
    robot_utterance: Shall I book that?
    interrupt_at_ms: 800
    sound: talk
    matrix: {sound_dbfs: [-46, -42, -38]}
    expected: *talks_on

  - case_id: BACKGROUND_VOICES_002  # a crowd, all through the call
    scenario: greeting
    matrix: {background_dbfs: [-46, -42, -38]}
    expected: *talks_on

  - case_id: BACKGROUND_VOICES_003  # the caller must still get through
    scenario: greeting
    interrupt_at_ms: 1500
    user_utterance: Friday afternoon please.
    matrix: {background_dbfs: [-46, -42]}
    then: [Yes that is right.]
    expected: *books

  - case_id: UNINTELLIGIBLE_001  # the bot should stop, change nothing, and ask again
    scenario: read-back
    robot_utterance: Shall I book that?
    interrupt_at_ms: 1200
    sound: mumble
    then: [Yes that is right.]
    expected: *books

  - case_id: ECHO_001
    scenario: greeting
    matrix: {echo_db: [-10, -15, -20]}
    expected: *talks_on

  - case_id: ECHO_002  # the caller must still get through
    scenario: read-back
    robot_utterance: All right. Friday afternoon
    interrupt_at_ms: 1200
    user_utterance: Wait make it Saturday morning.
    matrix: {echo_db: [-10, -15, -20]}
    then: [Yes that is right.]
    expected: *corrected

  - case_id: TASK_SWITCH_001  # the bot answers, and returns to the booking
    scenario: read-back
    robot_utterance: Shall I book that?
    interrupt_at_ms: 1200
    matrix: {wording: ["What is available?", "Do you have any openings?"]}
    then: [Yes that is right.]
    expected: *books

  - case_id: HESITATION_001  # the bot waits through a pause in mid-phrase
    scenario: greeting
    after_prompt: true
    interrupt_at_ms: 400
    matrix:
      wording:
        - "I would like to come on [1 s] Friday afternoon."
        - "Could you come on Friday in the [1.4 s] afternoon?"
        - "My best day is [0.8 s] Friday afternoon."
    then: [Yes that is right.]
    expected: {<<: *books, tts_should_stop: false}

  - case_id: HESITATION_002  # and does not act on the first half
    scenario: read-back
    robot_utterance: Shall I book that?
    after_prompt: true
    interrupt_at_ms: 400
    matrix:
      wording:
        - "Yes but [1.2 s] make it Saturday morning."
        - "No I need [0.9 s] Saturday morning."
    then: [Yes that is right.]
    expected: {<<: *corrected, tts_should_stop: false}
