"""The opening of a call that the gateway has placed: who has answered, and what to say to them."""
