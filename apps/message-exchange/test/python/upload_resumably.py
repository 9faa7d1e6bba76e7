"""Uploads a file with tuspy. Takes the address, the file, a piece's size, and the headers and the metadata as JSON."""

import json
import sys

from tusclient.client import TusClient

url, file, piece, headers, metadata = sys.argv[1:]
client = TusClient(url, headers=json.loads(headers))
client.uploader(file, chunk_size=int(piece), metadata=json.loads(metadata), retries=10, retry_delay=1).upload()
