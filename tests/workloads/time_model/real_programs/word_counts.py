"""Ordinary work for the interpreter: calls, strings, dictionaries and sorting."""


def spell(number):
    return "".join("abcdefghij"[int(digit)] for digit in str(number))


counts = {}
for i in range(800_000):
    word = spell(i * 7919 % 50021)
    counts[word] = counts.get(word, 0) + 1
print(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[0])
