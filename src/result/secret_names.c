#include "result/secret_names.h"

#include <ctype.h>

/** No innocent word ends in these, so they count in PGPASSWORD too. */
static const char endings[] = "password passwords passwd passphrase";
static const char secrets[] = "secret secrets token credential credentials authorization bearer";
/** What tells a key that opens something from one that sorts. */
static const char purposes[] = "api access account app auth client consumer crypto decryption "
			       "encryption licence license master private refresh secret session "
			       "shared signing subscription";

/** What tells a password, as in `requirepass`, from a `bypass`. */
static const char before_pass[] = "admin db key require root store user";

static bool is_among(struct hw_bytes word, const char *choices)
{
	while (*choices) {
		size_t size = strcspn(choices, " ");
		if (size == word.size && strncasecmp(choices, word.at, size) == 0)
			return true;
		choices += size + (choices[size] == ' ');
	}
	return false;
}

/** Takes the first word off `name`. It is empty if there is none. */
static struct hw_bytes take_word(struct hw_bytes *name)
{
	const unsigned char *at = (const unsigned char *)name->at, *end = at + name->size;
	while (at < end && !isalpha(*at))
		at++;
	const unsigned char *start = at;
	for (; at < end && isalpha(*at); at++)
		if (at > start && isupper(*at) &&
		    (islower(at[-1]) || (at + 1 < end && islower(at[1]))))
			break;
	*name = (struct hw_bytes){(const char *)at, (size_t)(end - at)};
	return (struct hw_bytes){(const char *)start, (size_t)(at - start)};
}

/** Also where two words are run together, as in `apikey`. */
static bool is_secret_word(struct hw_bytes word)
{
	enum { LONGEST_PART = 16 };
	for (size_t size = 1; size <= HW_MIN(word.size, LONGEST_PART); size++) {
		struct hw_bytes head = {word.at, word.size - size},
				tail = {word.at + head.size, size};
		if (is_among(tail, endings) ||
		    (is_among(tail, "pass") && is_among(head, before_pass)) ||
		    (is_among(tail, "key secret token") && is_among(head, purposes)))
			return true;
	}
	return is_among(word, secrets);
}

static bool has_secret_word(struct hw_bytes name, const char *value, bool is_in_query)
{
	struct hw_bytes last = {"", 0};
	for (struct hw_bytes word; (word = take_word(&name)).size; last = word)
		if (is_secret_word(word) ||
		    (is_among(word, "key keys") && is_among(last, purposes)))
			return true;
	if (is_among(last, "pass")) // An encoder's `-pass 2` is no secret.
		return !isdigit((unsigned char)value[0]) || isgraph((unsigned char)value[1]);
	if (is_among(last, "pwd")) // Nor is the working directory.
		return *value != '/';
	return is_among(last, "auth passin passout storepass keypass") ||
	       (is_in_query && is_among(last, "key sig signature"));
}

bool hw_names_secret(struct hw_bytes name, const char *value, bool is_in_query)
{
	// A definition for Java, CMake or a compiler.
	bool defines = name.size > 2 && memcmp(name.at, "-D", 2) == 0;
	return has_secret_word(name, value, is_in_query) ||
	       (defines &&
		has_secret_word((struct hw_bytes){name.at + 2, name.size - 2}, value, is_in_query));
}
