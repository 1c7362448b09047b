# One of several gateways on the host of Kamailio and the PBX. Give each its own GATEWAY_NODE, from 0 to 9.
sip:
  listen: 127.0.0.1:507${GATEWAY_NODE}
http:
  listen: 127.0.0.1:808${GATEWAY_NODE}
trunk:
  server: sip:127.0.0.1:5060
  proxy: sip:127.0.0.1:5090         # Kamailio, the only one that the PBX knows
media:
  ports: 2${GATEWAY_NODE}002-2${GATEWAY_NODE}999
data_dir: ${STATE_DIRECTORY:-../data}/node-${GATEWAY_NODE}

default_bot: parrot
bots:
  parrot:
    greeting: Hello, I am a parrot. Say something and I will repeat it. You can interrupt me at any time.
    turns: {mode: adaptive}
    transfer: {fallback: "200"}
