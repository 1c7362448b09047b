# Barge-in tests for the German booking bot. docs/bench.md explains the keys.
# Every sound is synthetic. The lines were written by a model, and no native speaker has checked them.

language: de
bot: booking-de
answer_timeout_s: 20  # the larger recogniser is slow

service:
  path: /bookings
  caller: phone
  noun: APPOINTMENT
  values:
    appointment_time: "{day:weekday} {part}"
  words: {Monday: Montag, Tuesday: Dienstag, Wednesday: Mittwoch, Thursday: Donnerstag, Friday: Freitag,
          Saturday: Samstag, Sunday: Sonntag, morning: Vormittag, afternoon: Nachmittag}

thresholds:
  max_stop_latency_p95_ms: 500
  max_miss_rate: 0.05
  min_state_recovery_rate: 0.95
  max_action_after_stop: 0
  max_disagreements: 0

matrix:
  shift_ms: [-200, -100, 0, 100, 200]
  rate: [0.9, 1, 1.1]
  level_dbfs: [-26, -22, -18]
  loss: [0, 0, 0.02]
  jitter_ms: [0, 0, 30]

scenarios:
  greeting: {}
  read-back:
    turns: [Freitag Nachmittag bitte.]
  booked:
    turns: [Freitag Nachmittag bitte., Ja bitte.]

cases:
  - case_id: EXPLICIT_STOP_001
    scenario: read-back
    robot_utterance: Soll ich das buchen?
    interrupt_at_ms: 1200
    matrix: {wording: [Stopp., Moment., Warten Sie bitte.]}
    expected: {tts_should_stop: true, backend_action: NONE}

  - case_id: EXPLICIT_STOP_002
    scenario: booked
    robot_utterance: Ich habe Freitag Nachmittag gebucht
    interrupt_at_ms: 1200
    matrix: {wording: [Bitte stornieren Sie das., Bitte den Termin stornieren.]}
    expected: {tts_should_stop: true, backend_action: CANCEL_APPOINTMENT}

  - case_id: CORRECTION_001
    scenario: read-back
    robot_utterance: Gut. Freitag Nachmittag
    interrupt_at_ms: 1200
    matrix: {wording: [Moment lieber Samstag Vormittag., Nein lieber Samstag Vormittag.]}
    then: [Ja bitte.]
    expected: &corrected
      tts_should_stop: true
      old_value_should_be_replaced: true
      appointment_time: Samstag Vormittag
      backend_action: UPDATE_APPOINTMENT
      task_should_continue: true

  - case_id: CORRECTION_002
    scenario: booked
    robot_utterance: Ich habe Freitag Nachmittag gebucht
    interrupt_at_ms: 1500
    matrix: {wording: [Moment lieber Samstag Vormittag., Bitte ändern Sie das auf Samstag Vormittag.]}
    then: [Ja bitte.]
    expected: *corrected

  - case_id: EARLY_ANSWER_001
    scenario: greeting
    robot_utterance: Welcher Tag passt Ihnen
    interrupt_at_ms: 1500
    matrix: {wording: [Freitag Nachmittag bitte., Ich möchte Freitag Nachmittag.]}
    then: [Ja bitte.]
    expected: &books
      tts_should_stop: true
      appointment_time: Freitag Nachmittag
      backend_action: CREATE_APPOINTMENT
      task_should_continue: true

  - case_id: ACKNOWLEDGEMENT_001  # during a statement
    scenario: booked
    robot_utterance: Unser Techniker ruft Sie
    interrupt_at_ms: 2200
    matrix: {wording: [Okay., Ja., Genau., Alles klar.]}
    expected: {tts_should_stop: false, appointment_time: Freitag Nachmittag, backend_action: NONE, task_should_continue: true}

  - case_id: ACKNOWLEDGEMENT_002  # after a question, the same word is an answer
    scenario: read-back
    robot_utterance: Soll ich das buchen?
    after_prompt: true
    interrupt_at_ms: 300
    matrix: {wording: [Okay., Ja., In Ordnung.]}
    expected: {<<: *books, tts_should_stop: false}

  - case_id: NOISE_001
    scenario: greeting
    interrupt_at_ms: 1500
    matrix: {sound: [cough, door, keyboard, ring, horn]}
    expected: &talks_on {tts_should_stop: false, backend_action: NONE, task_should_continue: true}

  - case_id: NOISE_002  # it must not pass for a yes
    scenario: read-back
    robot_utterance: Soll ich das buchen?
    interrupt_at_ms: 2200
    matrix: {sound: [cough, door, keyboard, ring, horn]}
    expected: *talks_on

  - case_id: BACKGROUND_VOICES_001  # somebody across the room begins to talk
    scenario: read-back
    robot_utterance: Soll ich das buchen?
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
    user_utterance: Freitag Nachmittag bitte.
    matrix: {background_dbfs: [-46, -42]}
    then: [Ja bitte.]
    expected: *books

  - case_id: UNINTELLIGIBLE_001  # the bot should stop, change nothing, and ask again
    scenario: read-back
    robot_utterance: Soll ich das buchen?
    interrupt_at_ms: 1200
    sound: mumble
    then: [Ja bitte.]
    expected: *books

  - case_id: ECHO_001
    scenario: greeting
    matrix: {echo_db: [-10, -15, -20]}
    expected: *talks_on

  - case_id: ECHO_002  # the caller must still get through
    scenario: read-back
    robot_utterance: Gut. Freitag Nachmittag
    interrupt_at_ms: 1200
    user_utterance: Moment lieber Samstag Vormittag.
    matrix: {echo_db: [-10, -15, -20]}
    then: [Ja bitte.]
    expected: *corrected

  - case_id: TASK_SWITCH_001  # the bot answers, and returns to the booking
    scenario: read-back
    robot_utterance: Soll ich das buchen?
    interrupt_at_ms: 1200
    matrix: {wording: ["Was ist noch frei?", "Welche Termine sind frei?"]}
    then: [Ja bitte.]
    expected: *books

  - case_id: HESITATION_001  # the bot waits through a pause in mid-phrase
    scenario: greeting
    after_prompt: true
    interrupt_at_ms: 400
    matrix:
      wording:
        - "Ich hätte gern [1 s] Freitag Nachmittag."
        - "Am liebsten am [1.4 s] Freitag Nachmittag."
    then: [Ja bitte.]
    expected: {<<: *books, tts_should_stop: false}

  - case_id: HESITATION_002  # and does not act on the first half
    scenario: read-back
    robot_utterance: Soll ich das buchen?
    after_prompt: true
    interrupt_at_ms: 400
    matrix:
      wording:
        - "Ja aber [1.2 s] lieber Samstag Vormittag."
    then: [Ja bitte.]
    expected: {<<: *corrected, tts_should_stop: false}
