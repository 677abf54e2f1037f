"""An assistant: prints the prompt that it would give a language model. It needs only Python's standard library.

    python3 assistant.py DATA_FOLDER HOUSEHOLD "anything we should check before training?"
"""

import json
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

folder, household, question = sys.argv[1:]
weft = json.loads(Path(folder, "connection.json").read_text())  # In earnest, use an assistant's token.


def call(route, body=None):
    headers = {"Authorization": f"Bearer {weft['token']}", "Content-Type": "application/json"}
    request = Request(f"{weft['http']}/v1/households/{household}/{route}", body and json.dumps(body).encode(), headers)
    try:
        with urlopen(request, timeout=60) as reply:
            return json.load(reply)
    except HTTPError as error:
        sys.exit(json.load(error)["detail"])


now = call("now")
for one in now["people"] + now["cars"]:
    print(one["summary"])
print(call("recall", {"query": question, "budget": 800})["context"])
print("Answer from the memory above, and cite it:", question)
