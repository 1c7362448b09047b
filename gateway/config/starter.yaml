# A voicebot-gateway configuration. `gateway check` validates it and prints every setting in effect.
# Paths are relative to this file. ${NAME} or ${NAME:-fallback} in a value reads the environment.

sip:
  listen: 127.0.0.1:5060        # 0.0.0.0:5060 takes calls from other hosts, if `allow` lists them
  # allow: [127.0.0.0/8, 192.0.2.0/24]

bots:
  hello:                        # answers sip:hello@127.0.0.1; a name may also be a number
    language: en                # en, de or zh
    greeting: Hello! Say something and I will repeat it. You can interrupt me at any time.
    # To play a recording instead, write greeting: {audio: hello.wav}
    asr:
      type: whisper             # a small download. In production, use parakeet for en and de: 2.5 GB, far fewer errors
      vocabulary: []            # names and products that callers say, such as [Okafor, Invisalign]
    barge_in:
      mode: adaptive            # or classic (fixed rules); off lets every reply play to its end
      sensitivity: 0.5          # 0 to 1; more stops sooner, and for quieter speech
    turns:
      mode: adaptive            # waits for a caller who has not finished; fixed goes by silence alone
    backend:
      type: pipeline            # speech recognition, a dialog and speech synthesis, all on this host
      dialog: {type: parrot}    # repeats what it heard

  # A bot of your own that speaks the Twilio Media Streams protocol:
  # mine:
  #   apology: Sorry, something went wrong. Please call again later.
  #   backend:
  #     type: stream
  #     url: ws://127.0.0.1:8765/
  #     headers:
  #       Authorization: Bearer ${BOT_TOKEN}
