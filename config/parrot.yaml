# The smallest useful bot: it greets, then repeats whatever it hears.
#   make run CONFIG=config/parrot.yaml
# Then dial sip:parrot@127.0.0.1 and talk over it.

bots:
  parrot:
    greeting: Hello! Say something and I will repeat it. You can interrupt me at any time.
    barge_in:
      sensitivity: 0.5          # 0 to 1; more stops sooner, and for quieter speech
    turns: {mode: adaptive}     # waits for a caller who has not finished
    backend:
      type: pipeline            # Whisper and Piper on this host, with no API key
      dialog: {type: parrot}
