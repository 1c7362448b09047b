# Several bots that state only how they differ. To see what each ends up with:
#   gateway check config/shared-defaults.yaml

max_calls: 20

defaults:
  greeting: Hello, how can I help?
  turns: {mode: adaptive}
  barge_in:
    sensitivity: 0.6
    cooldown_ms: 1500

bots:
  reception:                    # the defaults as they are

  workshop:                     # callers stand next to loud machines
    barge_in:
      sensitivity: 0.2          # the cooldown is still 1500 ms

  notice:                       # must be heard to the end
    greeting: This call is recorded. By staying on the line, you agree to that.
    barge_in:
      mode: off

  200:                          # waits for the caller to speak first
    greeting: null
