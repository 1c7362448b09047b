# What the gateway serves when it is given no configuration.
defaults:
  greeting: Hello, I am a parrot. Say something and I will repeat it. You can interrupt me at any time.
  turns: {mode: adaptive}
  backend: {type: pipeline, dialog: {type: parrot}}

bots:
  parrot:
  "100":  # for phones that only dial digits
