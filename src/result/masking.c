#include "result/masking.h"

#include "base/buffer.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "result/secret_names.h"

#include <ctype.h>

#define MASK "***"
#define SPACES " \t\r\n"
#define OPERATORS ";&|()`"

/** How deeply scripts within scripts are followed. */
enum { DEEPEST = 6 };

static bool is_one_of(char byte, const char *set)
{
	return byte && strchr(set, byte);
}

static bool is_name_byte(char byte)
{
	return isalnum((unsigned char)byte) || is_one_of(byte, "_-.[]");
}

static size_t name_size(const char *at)
{
	size_t size = 0;
	while (is_name_byte(at[size]))
		size++;
	return size;
}

/** Where the next `name=` of a list begins, with its separator; or else the end of the text. */
static const char *next_setting(const char *at, const char *separators)
{
	while (*(at += strcspn(at, separators))) {
		const char *name = at + strspn(at, separators);
		name += strspn(name, " ");
		const char *end = name + name_size(name);
		if (*end == ' ' && *at == ';') // As in `;User Id=`.
			end += 1 + name_size(end + 1);
		if (end > name && *end == '=')
			break;
		at = name;
	}
	return at;
}

/** `at` is just inside the opening quote or brace. A doubled closer stands for itself. */
static const char *closing_quote(const char *at, char closer)
{
	while (*at && (*at != closer || at[1] == closer))
		at += (*at == '\\' || *at == closer) && at[1] ? 2 : 1;
	return at;
}

static bool has_lower_case(struct hw_bytes name)
{
	for (size_t i = 0; i < name.size; i++)
		if (islower((unsigned char)name.at[i]))
			return true;
	return false;
}

/** What comes before a name tells which kind of list it is in, and so what ends its value. */
static struct hw_bytes value_of(struct hw_bytes name, char before, const char *at, bool is_script)
{
	const char *end;
	if (!is_script && !before && (*name.at == '-' || !has_lower_case(name))) {
		end = at + strlen(at); // An option's or a variable's value may hold anything.
	} else if (is_one_of(*at, "'\"{[") && at[1] != *at) {
		end = closing_quote(at + 1, *at == '{' ? '}' : *at == '[' ? ']' : *at);
		at++;
	} else if (is_one_of(before, "?&#")) {
		end = at + strcspn(at, "&'\"" SPACES);
	} else if (is_script || before == '(') {
		end = at + strcspn(at, "'\"" SPACES OPERATORS);
	} else if (is_one_of(before, SPACES)) { // As in `host=db password=a&b`.
		end = at + strcspn(at, "'\"" SPACES);
	} else if (before == '"') { // A number in JSON.
		end = at + strcspn(at, ",}\"");
	} else {
		end = next_setting(at, before == ';' ? ";" : before == ',' ? "," : ";&" SPACES);
	}
	return (struct hw_bytes){at, (size_t)(end - at)};
}

/** The secret in `name=value`, `"name": value` or `Name: value`, if `at` starts such a name. */
static struct hw_bytes assigned_secret(const char *text, const char *at, bool is_script)
{
	struct hw_bytes name = {at, name_size(at)};
	char before = at > text ? at[-1] : '\0';
	const char *sign = at + name.size;
	bool is_quoted = is_one_of(before, "'\"") && *sign == before;
	sign += is_quoted;
	sign += strspn(sign, " ");
	bool is_header = *sign == ':' && (sign[1] == ' ' || (!before && !is_one_of(sign[1], ":/")));
	if (*sign != '=' && !is_header && !(*sign == ':' && is_quoted))
		return (struct hw_bytes){0};
	const char *value = sign + 1;
	// In a script, what follows `TOKEN= ` is the command.
	if (!is_script || *sign == ':' || sign[-1] == ' ')
		value += strspn(value, " ");
	if (!hw_names_secret(name, value, is_one_of(before, "?&")))
		return (struct hw_bytes){0};
	if (*sign == ':' && !is_quoted) // A header, such as `Authorization: Bearer x`.
		return (struct hw_bytes){value, strcspn(value, is_script ? "'\";\n" : "\n")};
	if (!is_script && before == ' ' && at - text > 1 && at[-2] == ';')
		before = ';'; // As in `Server=db; Password=a b`.
	return value_of(name, before, value, is_script);
}

/** `at` follows a URL's `://`. People leave even `@` and `/` unescaped in a password. */
static struct hw_bytes url_password(const char *at)
{
	const char *colon = at + strcspn(at, ":/[" SPACES);
	if (*colon != ':')
		return (struct hw_bytes){0};
	const char *start = colon + 1, *end = NULL;
	size_t digits = strspn(start, "0123456789");
	if (digits && is_one_of(start[digits], "/?,")) // A port.
		return (struct hw_bytes){0};
	for (at = start; *at && !hw_starts_with(at, "://") && !(end && is_one_of(*at, "/?" SPACES));
	     at++) {
		if (*at == '@')
			end = at;
		else if (is_one_of(*at, SPACES) && at == start + digits)
			break;
	}
	return (struct hw_bytes){start, end ? (size_t)(end - start) : 0};
}

/** Masks what can be told from the text of one argument alone. */
static void add_masked_text(hw_buffer *to, const char *text, bool is_script)
{
	for (const char *at = text; *at;) {
		size_t size = name_size(at);
		struct hw_bytes secret = size ? assigned_secret(text, at, is_script)
					 : hw_starts_with(at, "://") ? url_password(at + 3)
								     : (struct hw_bytes){0};
		size = secret.size ? (size_t)(secret.at - at) : HW_MAX(size, 1);
		hw_buffer_add(to, at, size);
		hw_buffer_add_text(to, secret.size ? MASK : "");
		at += size + secret.size;
	}
}

/** Reads a word as a shell would, but expands nothing. Returns its end. */
static const char *read_word(const char *at, hw_buffer *ret)
{
	char quote = 0;
	for (; *at && (quote || !is_one_of(*at, SPACES OPERATORS)); at++) {
		if (quote ? *at == quote : is_one_of(*at, "'\"")) {
			quote = quote ? '\0' : *at;
			continue;
		}
		at += *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
		hw_vec_push(ret, *at);
	}
	return at;
}

/** The mask alone is no reason for quotes. */
static void add_quoted(hw_buffer *to, const char *word)
{
	if (word[strcspn(word, "'\"\\<>" SPACES OPERATORS)])
		hw_buffer_add_shell_word(to, word);
	else
		hw_buffer_add_text(to, word);
}

static bool takes_secret(const char *option, const char *next)
{
	size_t size = name_size(option);
	return *option == '-' && !option[size] && *next && !hw_starts_with(next, "--") &&
	       !hw_starts_with(option + strspn(option, "-"), "no-") &&
	       hw_names_secret((struct hw_bytes){option, size}, next, false);
}

/** Where the password begins in curl's `-u me:SECRET`, or in MySQL's `-pSECRET`; or NULL. */
static const char *attached_password(const char *option, const char *word, bool is_mysqls)
{
	static const char *const users[] = {"-u", "-U", "--user", "--proxy-user"};
	const char *colon = strchr(word, ':');
	for (size_t i = 0; colon && i < HW_COUNT(users); i++) // Containers take `-u UID:GID`.
		if (hw_equal(option, users[i]) && colon[1 + strspn(colon + 1, "0123456789")] &&
		    colon[1] != '/')
			return colon + 1;
	return is_mysqls && hw_starts_with(word, "-p") && word[2] ? word + 2 : NULL;
}

/** As a shell's `-c` and `-ec` do. */
static bool takes_script(const char *option)
{
	return option[0] == '-' && option[1] != '-' && strlen(option) <= strlen("-euxc") &&
	       hw_ends_with(option, "c");
}

static void add_masked_line(hw_buffer *to, const char *line, int depth);

/** Any argument with a space may be a command for some other program to run. */
static void add_masked_word(hw_buffer *to, const char *word, bool is_script, int depth)
{
	HW_AUTO_FREE hw_buffer inner = {0};
	if (depth < DEEPEST && strpbrk(word, SPACES))
		add_masked_line(&inner, word, depth + 1);
	else
		hw_buffer_add_text(&inner, word);
	add_masked_text(to, hw_buffer_text(&inner), is_script);
}

static void add_masked_line(hw_buffer *to, const char *line, int depth)
{
	HW_AUTO_FREE char *previous = hw_strdup("");
	for (bool is_mysqls = false; *line;) {
		bool continues = hw_starts_with(line, "\\\n");
		if (continues || is_one_of(*line, SPACES OPERATORS)) {
			if (is_one_of(*line, "\n" OPERATORS)) {
				*previous = '\0';
				is_mysqls = false;
			}
			hw_buffer_add(to, line, 1 + continues);
			line += 1 + continues;
			continue;
		}
		HW_AUTO_FREE hw_buffer read = {0};
		HW_AUTO_FREE hw_buffer masked = {0};
		const char *end = read_word(line, &read), *word = hw_buffer_text(&read);
		const char *password = attached_password(previous, word, is_mysqls);
		is_mysqls |= hw_starts_with(hw_base_name(word), "mysql") ||
			     hw_starts_with(hw_base_name(word), "mariadb");
		if (takes_secret(previous, word))
			hw_buffer_add_text(&masked, MASK);
		else if (password)
			hw_buffer_printf(&masked, "%.*s" MASK, (int)(password - word), word);
		else
			add_masked_word(&masked, word,
					takes_script(previous) && strpbrk(word, SPACES), depth);
		if (hw_equal(hw_buffer_text(&masked), word))
			hw_buffer_add(to, line, (size_t)(end - line));
		else
			add_quoted(to, masked.at);
		free(previous);
		previous = hw_strdup(word);
		line = end;
	}
}

char *hw_mask_command(const char *line)
{
	HW_AUTO_FREE hw_buffer masked = {0};
	add_masked_line(&masked, line, 0);
	return hw_strdup(hw_buffer_text(&masked));
}

void hw_find_secret_values(char *const *environment, hw_texts *ret)
{
	enum { SHORTEST = 6 }; // Else `USE_TOKEN=1` would hide every 1.
	for (; *environment; environment++) {
		const char *sign = strchr(*environment, '=');
		if (sign && strlen(sign + 1) >= SHORTEST &&
		    hw_names_secret((struct hw_bytes){*environment, (size_t)(sign - *environment)},
				    sign + 1, false))
			hw_vec_push(ret, sign + 1);
	}
}

char *hw_mask_values(const char *word, const hw_texts *secrets)
{
	HW_AUTO_FREE hw_buffer masked = {0};
	while (*word) {
		size_t longest = 0;
		hw_vec_each(secret, secrets)
			if (hw_starts_with(word, *secret))
				longest = HW_MAX(longest, strlen(*secret));
		hw_buffer_add(&masked, longest ? MASK : word, longest ? strlen(MASK) : 1);
		word += HW_MAX(longest, 1);
	}
	return hw_strdup(hw_buffer_text(&masked));
}

void hw_mask_result(struct hw_result *result)
{
	const struct hw_fact_row *fact = hw_result_fact(result, HW_FACT_COMMAND);
	if (!fact || hw_result_number(result, HW_FACT_KEEPS_ARGUMENTS))
		return;
	const char *command = hw_result_text(result, fact->text);
	HW_AUTO_FREE char *masked = hw_mask_command(command);
	if (!hw_equal(masked, command))
		result->facts.at[fact - result->facts.at].text = hw_result_add_text(result, masked);
}
