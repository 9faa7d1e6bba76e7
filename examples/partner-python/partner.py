"""A partner on a client that OpenAPI Generator has made from the description "partner".

Usage: partner.py BP_ID PDF_TO_UPLOAD FOLDER_FOR_MESSAGES
"""

import os
import sys
from hashlib import sha256
from pathlib import Path
from uuid import UUID, uuid4

from openapi_client import AnswerRequest, ApiClient, Configuration, MessagesApi, TrackingApi


def upload(client: ApiClient, bp_id: str, pdf: Path) -> UUID:
    message_id = uuid4()  # After a failure, send it again under the same id.
    MessagesApi(client).upload(message_id, bp_id, "invoice", "application/pdf", pdf.read_bytes())
    return message_id


def collect(client: ApiClient, bp_id: str, inbox: Path) -> None:
    messages = MessagesApi(client)
    inbox.mkdir(exist_ok=True)
    cursor = inbox / ".cursor"
    last = UUID(cursor.read_text()) if cursor.exists() else None
    while page := messages.poll(bp_id, last_message_id=last, size=100).messages:
        for message in page:
            last = message.message_id
            payload = messages.download(last, bp_id, "*/*")
            (inbox / str(last)).write_bytes(payload)
            receipt = AnswerRequest(outcome="ACKNOWLEDGED", sha256=sha256(payload).hexdigest())
            TrackingApi(client).answer(last, bp_id, receipt)
            cursor.write_text(str(last))


def main(bp_id: str, pdf: str, inbox: str) -> None:
    url, token = os.environ["WAYPOST_EXCHANGE_URL"], os.environ["WAYPOST_TOKEN"]
    client = ApiClient(Configuration(host=url, access_token=token))
    print(upload(client, bp_id, Path(pdf)))
    collect(client, bp_id, Path(inbox))


if __name__ == "__main__":
    main(*sys.argv[1:])
