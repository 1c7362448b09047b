# Barge-in tests for the Mandarin booking bot. docs/bench.md explains the keys.
# Every sound is synthetic. The lines were written by a model, and no native speaker has checked them.

language: zh
bot: booking-zh
answer_timeout_s: 20  # the larger recogniser is slow

service:
  path: /bookings
  caller: phone
  noun: APPOINTMENT
  values:
    appointment_time: "{day:weekday} {part}"
  words: {Monday: 周一, Tuesday: 周二, Wednesday: 周三, Thursday: 周四, Friday: 周五, Saturday: 周六, Sunday: 周日,
          morning: 上午, afternoon: 下午}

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
    turns: [周五下午。]
  安装预约:  # the read-back, and a yes to the corrected one
    turns: [周五下午。]
    then: [好的，可以。]
  booked:
    turns: [周五下午。, 好的，可以。]

cases:
  - case_id: EXPLICIT_STOP_001
    scenario: read-back
    robot_utterance: 可以吗
    interrupt_at_ms: 1200
    matrix: {wording: [等等。, 等一下。, 先别提交。]}
    expected: {tts_should_stop: true, backend_action: NONE}

  - case_id: EXPLICIT_STOP_002
    scenario: booked
    robot_utterance: 已为您预约周五下午
    interrupt_at_ms: 1200
    matrix: {wording: [请取消预约。, 帮我取消。]}
    expected: {tts_should_stop: true, backend_action: CANCEL_APPOINTMENT}

  - case_id: CORRECTION_001
    scenario: read-back
    robot_utterance: 好的，将为您预约周五下午上门安装
    interrupt_at_ms: 1200
    matrix: {wording: [等等，改成周六上午。, 不对，周六上午。]}
    then: [好的，可以。]
    expected: &corrected
      tts_should_stop: true
      old_value_should_be_replaced: true
      appointment_time: 周六上午
      backend_action: UPDATE_APPOINTMENT
      task_should_continue: true

  - case_id: CORRECTION_002
    scenario: booked
    robot_utterance: 已为您预约周五下午
    interrupt_at_ms: 1500
    matrix: {wording: [等等，改成周六上午。, 请改成周六上午。]}
    then: [好的，可以。]
    expected: *corrected

  - case_id: EARLY_ANSWER_001
    scenario: greeting
    robot_utterance: 请问您哪天方便
    interrupt_at_ms: 1500
    matrix: {wording: [周五下午。, 我想约周五下午。]}
    then: [好的，可以。]
    expected: &books
      tts_should_stop: true
      appointment_time: 周五下午
      backend_action: CREATE_APPOINTMENT
      task_should_continue: true

  - case_id: ACKNOWLEDGEMENT_001  # during a statement
    scenario: booked
    robot_utterance: 师傅会在上门前
    interrupt_at_ms: 2200
    matrix: {wording: [嗯。, 好的。, 对。]}
    expected: {tts_should_stop: false, appointment_time: 周五下午, backend_action: NONE, task_should_continue: true}

  - case_id: ACKNOWLEDGEMENT_002  # after a question, the same word is an answer
    scenario: read-back
    robot_utterance: 可以吗
    after_prompt: true
    interrupt_at_ms: 300
    matrix: {wording: [好的。, 可以。, 对。]}
    expected: {<<: *books, tts_should_stop: false}

  - case_id: NOISE_001
    scenario: greeting
    interrupt_at_ms: 1500
    matrix: {sound: [cough, door, keyboard, ring, horn]}
    expected: &talks_on {tts_should_stop: false, backend_action: NONE, task_should_continue: true}

  - case_id: NOISE_002  # it must not pass for a yes
    scenario: read-back
    robot_utterance: 可以吗
    interrupt_at_ms: 2200
    matrix: {sound: [cough, door, keyboard, ring, horn]}
    expected: *talks_on

  - case_id: BACKGROUND_VOICES_001  # somebody across the room begins to talk
    scenario: read-back
    robot_utterance: 可以吗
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
    user_utterance: 周五下午。
    matrix: {background_dbfs: [-46, -42]}
    then: [好的，可以。]
    expected: *books

  - case_id: UNINTELLIGIBLE_001  # the bot should stop, change nothing, and ask again
    scenario: read-back
    robot_utterance: 可以吗
    interrupt_at_ms: 1200
    sound: mumble
    then: [好的，可以。]
    expected: *books

  - case_id: ECHO_001
    scenario: greeting
    matrix: {echo_db: [-10, -15, -20]}
    expected: *talks_on

  - case_id: ECHO_002  # the caller must still get through
    scenario: read-back
    robot_utterance: 好的，将为您预约周五下午上门安装
    interrupt_at_ms: 1200
    user_utterance: 等等，改成周六上午。
    matrix: {echo_db: [-10, -15, -20]}
    then: [好的，可以。]
    expected: *corrected

  - case_id: TASK_SWITCH_001  # the bot answers, and returns to the booking
    scenario: read-back
    robot_utterance: 可以吗
    interrupt_at_ms: 1200
    matrix: {wording: [什么时候有空？, 哪天有空？]}
    then: [好的，可以。]
    expected: *books

  - case_id: HESITATION_001  # the bot waits through a pause in mid-phrase
    scenario: greeting
    after_prompt: true
    interrupt_at_ms: 400
    matrix:
      wording:
        - "我想 [1 s] 约周五下午。"
        - "请帮我 [1.4 s] 约周五下午。"
    then: [好的，可以。]
    expected: {<<: *books, tts_should_stop: false}

  - case_id: HESITATION_002  # and does not act on the first half
    scenario: read-back
    robot_utterance: 可以吗
    after_prompt: true
    interrupt_at_ms: 400
    matrix:
      wording:
        - "可以，但是 [1.2 s] 改成周六上午。"
    then: [好的，可以。]
    expected: {<<: *corrected, tts_should_stop: false}
