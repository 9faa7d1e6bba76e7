"""Takes the address of the keys and some statements. Prints each one's digest as PyJWT reads it, or "refused"."""

import sys

import jwt

keys = jwt.PyJWKClient(sys.argv[1])
for statement in sys.argv[2:]:
    try:
        print(jwt.decode(statement, keys.get_signing_key_from_jwt(statement), algorithms=["ES256"])["sha256"])
    except jwt.InvalidSignatureError:
        print("refused")
