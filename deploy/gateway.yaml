# A gateway on the same host as its PBX, which has port 5060. docs/deploy.md has the other layouts.
sip:
  listen: 127.0.0.1:5070
trunk:
  server: sip:127.0.0.1:5060
media:
  ports: 20002-20999                # Asterisk's default range ends at 20000
data_dir: ${STATE_DIRECTORY:-data}  # systemd sets it

default_bot: parrot
bots:
  parrot:
    greeting: Hello, I am a parrot. Say something and I will repeat it. You can interrupt me at any time.
    turns: {mode: adaptive}
    transfer: {fallback: "200"}
