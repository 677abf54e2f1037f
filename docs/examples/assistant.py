"""An assistant: prints the prompt that it would give a language model.

python3 assistant.py HOUSEHOLD "anything we should check before training?"
"""

import sys

import weft

household, question = sys.argv[1:]
with weft.Client() as client:
    home = client.household(household)
    now = home.now()
    for person in now.people:
        print(person.summary)
    for car in now.cars:
        print(car.summary)
    print(home.recall(question, budget=800).context)
    print("Answer from the memory above, and cite it:", question)
