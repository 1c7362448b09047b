# A dialog of your own, in Python. Try it by text:
#   gateway chat callback --config config/callback.yaml

bots:
  callback:
    greeting: Hello, nobody can take your call right now.
    turns: {mode: adaptive}
    backend:
      dialog:
        type: python
        class: ./callback.py:Callback       # relative to this file; or my_package.module:Class
        options: {team: the workshop, patience_s: 5}
