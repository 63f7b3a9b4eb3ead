// Microsoft does not document the scheme. This follows what its compiler is seen to write, and a
// test holds it against llvm-undname.
#include "symbols/common/msvc_demangle.h"

#include "base/arena.h"
#include "base/text/strings.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	MAX_DEPTH = 128,
	MAX_TEXT = 4 << 20, ///< Of all parts. References back can double a name with each letter.
	MOST_REMEMBERED = 10,
};

/** A digit stands for one of the first names, or types of parameters. A template has its own. */
struct memory {
	struct {
		const char *key, *text;
	} names[MOST_REMEMBERED];
	const char *parameters[MOST_REMEMBERED];
	size_t name_count, parameter_count;
};

struct parser {
	const char *at; ///< After a failure it is at an end, which stops every loop.
	bool has_failed;
	unsigned depth;
	size_t text_size;
	struct memory memory;
	struct hw_arena arena;
};

/** What stands before and after a declared name: `int (*` and `)[4]`. */
struct type {
	const char *left, *right;
};

struct symbol {
	const char *name, *own_name, *parameters;
};

static const char *fail(struct parser *p)
{
	p->has_failed = true;
	return p->at = "";
}

static HW_PRINTF(2, 3) const char *text(struct parser *p, const char *format, ...)
{
	if (p->has_failed)
		return "";
	va_list args;
	va_start(args, format);
	HW_AUTO_FREE char *made = hw_vformat(format, args);
	va_end(args);
	p->text_size += strlen(made);
	return p->text_size > MAX_TEXT ? fail(p) : hw_arena_strdup(&p->arena, made);
}

static bool accept(struct parser *p, const char *prefix)
{
	bool is_there = hw_starts_with(p->at, prefix);
	p->at += is_there ? strlen(prefix) : 0;
	return is_there;
}

/** Takes one of the letters, and returns its place among them; or -1. */
static int accept_one(struct parser *p, const char *letters)
{
	const char *found = *p->at ? strchr(letters, *p->at) : NULL;
	p->at += found != NULL;
	return found ? (int)(found - letters) : -1;
}

static size_t expect_one(struct parser *p, const char *letters)
{
	int place = accept_one(p, letters);
	if (place < 0)
		fail(p);
	return (size_t)HW_MAX(place, 0);
}

/** Whether a list that ends with `@` has another item. */
static bool goes_on(struct parser *p)
{
	if (!*p->at)
		fail(p);
	return !p->has_failed && !accept(p, "@");
}

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/** A digit for 1 to 10; else hexadecimal in the letters A to P, up to an `@`. */
static uint64_t read_unsigned(struct parser *p)
{
	int digit = accept_one(p, DIGITS);
	if (digit >= 0)
		return (uint64_t)digit + 1;
	uint64_t value = 0;
	while (goes_on(p))
		value = value << 4 | expect_one(p, "ABCDEFGHIJKLMNOP");
	return value;
}

static const char *read_number(struct parser *p)
{
	const char *sign = accept(p, "?") ? "-" : "";
	return text(p, "%s%" PRIu64, sign, read_unsigned(p));
}

static const char *remember(struct parser *p, const char *key, const char *name)
{
	struct memory *memory = &p->memory;
	for (size_t i = 0; i < memory->name_count; i++)
		if (hw_equal(memory->names[i].key, key))
			return name;
	if (memory->name_count < MOST_REMEMBERED) {
		memory->names[memory->name_count].key = key;
		memory->names[memory->name_count++].text = name;
	}
	return name;
}

static const char *read_word(struct parser *p)
{
	size_t size = strcspn(p->at, "@");
	if (!size || !p->at[size])
		return fail(p);
	p->at += size + 1;
	return hw_arena_copy(&p->arena, p->at - size - 1, size);
}

static const char *read_plain_name(struct parser *p)
{
	int digit = accept_one(p, DIGITS);
	if (digit >= 0)
		return (size_t)digit < p->memory.name_count ? p->memory.names[digit].text : fail(p);
	const char *word = *p->at == '?' ? fail(p) : read_word(p);
	return remember(p, word, word);
}

/** These names depend on what follows them, so a mark stands in until that has been read. */
#define CONSTRUCTOR "\1"
#define DESTRUCTOR "\2"
#define CONVERSION "\3"

static const char *read_operator(struct parser *p)
{
	static const struct {
		const char *code, *name;
	} specials[] = {
		{"0", CONSTRUCTOR},
		{"1", DESTRUCTOR},
		{"B", CONVERSION},
		{"_7", "`vftable'"},
		{"_8", "`vbtable'"},
		{"_9", "`vcall'"},
		{"_D", "`vbase destructor'"},
		{"_E", "`vector deleting destructor'"},
		{"_F", "`default constructor closure'"},
		{"_G", "`scalar deleting destructor'"},
		{"_H", "`vector constructor iterator'"},
		{"_I", "`vector destructor iterator'"},
		{"_J", "`vector vbase constructor iterator'"},
		{"_L", "`eh vector constructor iterator'"},
		{"_M", "`eh vector destructor iterator'"},
		{"_N", "`eh vector vbase constructor iterator'"},
		{"_O", "`copy constructor closure'"},
		{"__C", "`eh vector copy constructor iterator'"},
		{"__G", "`vector copy constructor iterator'"},
		{"_U", "operator new[]"},
		{"_V", "operator delete[]"},
		{"__L", "operator co_await"},
		{"__M", "operator<=>"},
	};
	static const char *const signs[] = {
		" new", " delete", "=",	 ">>", "<<", "!",   "==", "!=", "[]", "->", "*",
		"++",	"--",	   "-",	 "+",  "&",  "->*", "/",  "%",	"<",  "<=", ">",
		">=",	",",	   "()", "~",  "^",  "|",   "&&", "||", "*=", "+=", "-=",
	};
	static const char *const more_signs[] = {"/=", "%=", ">>=", "<<=", "&=", "|=", "^="};
	for (size_t i = 0; i < HW_COUNT(specials); i++)
		if (accept(p, specials[i].code))
			return specials[i].name;
	if (accept(p, "__K"))
		return text(p, "operator\"\" %s", read_word(p));
	if (accept(p, "_"))
		return text(p, "operator%s", more_signs[expect_one(p, "0123456")]);
	return text(p, "operator%s", signs[expect_one(p, "23456789ACDEFGHIJKLMNOPQRSTUVWXYZ")]);
}

static const char *const qualifiers[] = {"", " const", " volatile", " const volatile"};

static const char *read_qualifiers(struct parser *p)
{
	return qualifiers[expect_one(p, "ABCD")];
}

/** `__ptr64`, `__unaligned` and `__restrict`. */
static void skip_pointer_traits(struct parser *p)
{
	p->at += strspn(p->at, "EFI");
}

static const char *read_builtin(struct parser *p)
{
	static const char *const plain[] = {
		"signed char", "char",	       "unsigned char", "short",	 "unsigned short",
		"int",	       "unsigned int", "long",		"unsigned long", "float",
		"double",      "long double",  "void",
	};
	static const char *const extended[] = {
		"__int64", "unsigned __int64", "__int128", "unsigned __int128", "bool",
		"auto",	   "char8_t",	       "char16_t", "decltype(auto)",	"char32_t",
		"wchar_t",
	};
	if (accept(p, "$$T"))
		return "std::nullptr_t";
	return accept(p, "_") ? extended[expect_one(p, "JKLMNPQSTUW")]
			      : plain[expect_one(p, "CDEFGHIJKMNOX")];
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it.
static struct type read_type(struct parser *p);
static struct symbol read_symbol(struct parser *p);
static const char *read_own_name(struct parser *p);

static void enter(struct parser *p)
{
	if (++p->depth > MAX_DEPTH)
		fail(p);
}

static const char *read_whole_type(struct parser *p)
{
	struct type type = read_type(p);
	return text(p, "%s%s%s", type.left, *type.right == '(' ? " " : "", type.right);
}

static const char *read_address(struct parser *p)
{
	struct symbol symbol = read_symbol(p);
	remember(p, symbol.own_name, symbol.own_name);
	return symbol.name;
}

/** A template's argument that is no type. Those of pointers to members end in offsets. */
static const char *read_value(struct parser *p)
{
	enum { NUMBER, REFERENCE, POINTER, TWO_OFFSETS = POINTER + 4 };
	size_t kind = expect_one(p, "0E1HIJFG");
	if (kind == NUMBER)
		return read_number(p);
	if (kind == REFERENCE)
		return read_address(p);
	bool has_address = kind < TWO_OFFSETS;
	const char *value = has_address ? text(p, "&%s", read_address(p)) : read_number(p);
	for (size_t n = has_address ? kind - POINTER : kind - TWO_OFFSETS + 1; n > 0; n--)
		value = text(p, "%s, %s", value, read_number(p));
	return kind == POINTER ? value : text(p, "{%s}", value);
}

static const char *read_scopes(struct parser *p, const char **ret_innermost);

static const char *read_template(struct parser *p);

static const char *read_class_name(struct parser *p)
{
	const char *own = accept(p, "?$") ? read_template(p) : read_plain_name(p);
	if (strchr(own, '<'))
		remember(p, own, own);
	return text(p, "%s%s", read_scopes(p, NULL), own);
}

/** "" for an empty pack. */
static const char *read_argument(struct parser *p)
{
	if (accept(p, "$S") || accept(p, "$$V") || accept(p, "$$$V") || accept(p, "$$Z"))
		return "";
	if (accept(p, "$$Y"))
		return read_class_name(p);
	if (accept(p, "$M")) { // The type of an `auto` argument.
		read_type(p);
		return read_value(p);
	}
	if (p->at[0] == '$' && p->at[1] != '$' && accept(p, "$"))
		return read_value(p);
	accept(p, "$$B");
	return read_whole_type(p);
}

static const char *read_template(struct parser *p)
{
	enter(p);
	struct memory outer = p->memory;
	p->memory = (struct memory){0};
	const char *name = read_own_name(p);
	HW_AUTO_FREE hw_buffer list = {0};
	while (goes_on(p)) {
		const char *argument = read_argument(p);
		hw_buffer_printf(&list, "%s%s", list.count && *argument ? ", " : "", argument);
	}
	p->memory = outer;
	p->depth--;
	const char *arguments = hw_buffer_text(&list);
	return text(p, "%s%s<%s%s>", name, hw_ends_with(name, "<") ? " " : "", arguments,
		    hw_ends_with(arguments, ">") ? " " : "");
}

static const char *read_own_name(struct parser *p)
{
	return accept(p, "?$")	? read_template(p)
	       : accept(p, "?") ? read_operator(p)
				: read_plain_name(p);
}

static const char *read_scope(struct parser *p)
{
	if (accept(p, "?$")) {
		const char *name = read_template(p);
		return remember(p, name, name);
	}
	if (hw_starts_with(p->at, "?A") && accept(p, "?"))
		return remember(p, read_word(p), "(anonymous namespace)");
	if (!accept(p, "?"))
		return read_plain_name(p);
	read_unsigned(p); // Which block of the function it is.
	expect_one(p, "?");
	struct symbol function = read_symbol(p);
	return text(p, "%s%s", function.name, function.parameters);
}

/** They come innermost first. Each is given a `::` after it. */
static const char *read_scopes(struct parser *p, const char **ret_innermost)
{
	const char *scopes = "";
	while (goes_on(p)) {
		const char *scope = read_scope(p);
		if (ret_innermost && !*scopes)
			*ret_innermost = scope;
		scopes = text(p, "%s::%s", scope, scopes);
	}
	return scopes;
}

static const char *read_parameter(struct parser *p)
{
	struct memory *memory = &p->memory;
	int digit = accept_one(p, DIGITS);
	if (digit >= 0)
		return (size_t)digit < memory->parameter_count ? memory->parameters[digit]
							       : fail(p);
	const char *start = p->at, *type = read_whole_type(p);
	if (p->at != start + 1 && memory->parameter_count < MOST_REMEMBERED)
		memory->parameters[memory->parameter_count++] = type;
	return type;
}

static const char *read_parameters(struct parser *p)
{
	const char *list = "";
	for (bool has_more = !accept(p, "X"); has_more && goes_on(p);) {
		has_more = !accept(p, "Z");
		list = text(p, "%s%s%s", list, *list ? ", " : "",
			    has_more ? read_parameter(p) : "...");
	}
	return list;
}

/** On the left is what it returns. */
static struct type read_function(struct parser *p, bool has_this)
{
	static const char *const references[] = {"", " &", " &&"};
	const char *reference = "", *of_this = "";
	if (has_this) {
		skip_pointer_traits(p);
		reference = references[accept_one(p, "GH") + 1];
		of_this = read_qualifiers(p);
	}
	expect_one(p, LETTERS); // The calling convention.
	const char *returned = accept(p, "@") ? "" : read_whole_type(p);
	const char *parameters = read_parameters(p);
	if (!accept(p, "_E")) // noexcept
		expect_one(p, "Z");
	return (struct type){returned, text(p, "(%s)%s%s", parameters, of_this, reference)};
}

static struct type qualified(struct parser *p, struct type type, const char *with)
{
	if (!hw_ends_with(type.left, with))
		type.left = text(p, "%s%s", type.left, with);
	return type;
}

static struct type read_pointer(struct parser *p, const char *sign)
{
	struct type target;
	const char *owner = NULL;
	if (accept(p, "6")) {
		target = read_function(p, false);
	} else if (accept(p, "8")) {
		owner = read_class_name(p);
		target = read_function(p, true);
	} else {
		skip_pointer_traits(p);
		size_t kind = expect_one(p, "ABCDQRST");
		owner = kind >= HW_COUNT(qualifiers) ? read_class_name(p) : NULL;
		target = qualified(p, read_type(p), qualifiers[kind % HW_COUNT(qualifiers)]);
	}
	bool needs_parentheses = *target.right && *target.right != ')';
	const char *opening = needs_parentheses ? " (" : owner ? " " : "";
	return (struct type){
		text(p, "%s%s%s%s%s", target.left, opening, owner ? owner : "", owner ? "::" : "",
		     sign),
		text(p, "%s%s", needs_parentheses ? ")" : "", target.right),
	};
}

static struct type read_array(struct parser *p)
{
	const char *dimensions = "";
	for (uint64_t rank = read_unsigned(p); rank > 0 && !p->has_failed; rank--) {
		uint64_t count = read_unsigned(p);
		dimensions = count ? text(p, "%s[%" PRIu64 "]", dimensions, count)
				   : text(p, "%s[]", dimensions);
	}
	struct type element = read_type(p);
	return (struct type){element.left, text(p, "%s%s", dimensions, element.right)};
}

static struct type read_any_type(struct parser *p)
{
	int kind = accept_one(p, "PQRS");
	if (kind >= 0)
		return qualified(p, read_pointer(p, "*"), qualifiers[kind]);
	if (accept_one(p, "AB") >= 0)
		return read_pointer(p, "&");
	if (accept(p, "$$Q") || accept(p, "$$R"))
		return read_pointer(p, "&&");
	if (accept_one(p, "TUV") >= 0 || accept(p, "W4"))
		return (struct type){read_class_name(p), ""};
	if (accept(p, "Y"))
		return read_array(p);
	if (accept(p, "$$A6"))
		return read_function(p, false);
	if (accept(p, "$$A8@@"))
		return read_function(p, true);
	if (!accept(p, "$$C") && !accept(p, "?"))
		return (struct type){read_builtin(p), ""};
	if (*p->at == '<' || isdigit((unsigned char)*p->at)) // `<auto>`, as a return type.
		return (struct type){read_class_name(p), ""};
	const char *with = read_qualifiers(p);
	return qualified(p, read_type(p), with);
}

static struct type read_type(struct parser *p)
{
	enter(p);
	struct type type = read_any_type(p);
	p->depth--;
	return type;
}

/** Returns what tells a table of virtual functions from the class's others; else "". */
static const char *read_data(struct parser *p, bool is_table)
{
	if (!is_table) {
		read_type(p);
		skip_pointer_traits(p);
	}
	if (expect_one(p, "ABCDQRST") >= HW_COUNT(qualifiers))
		read_class_name(p);
	const char *bases = "";
	while (is_table && goes_on(p))
		bases = text(p, "%s{for `%s'}", bases, read_class_name(p));
	return bases;
}

/** What follows a function's name. A thunk, which adjusts `this`, sets `ret_prefix`. */
static struct type read_signature(struct parser *p, const char **ret_prefix)
{
	enum { STATIC = 1, THUNK = 3, FREE = 'Y' - 'A' };
	accept(p, "$$J0"); // extern "C"
	if (accept(p, "9"))
		return (struct type){"", ""};
	if (accept(p, "$B")) { // It calls through a table, at this offset.
		const char *offset = read_number(p);
		expect_one(p, "A");
		expect_one(p, LETTERS);
		return (struct type){"", text(p, "{%s}", offset)};
	}
	if (accept(p, "$")) {
		int offsets = accept(p, "R") ? 4 : 2;
		expect_one(p, "012345");
		while (offsets--)
			read_number(p);
		*ret_prefix = "virtual thunk to ";
		return read_function(p, true);
	}
	// Private, protected and public each have eight letters: two for each kind of member.
	size_t letter = expect_one(p, LETTERS), kind = letter >= FREE ? STATIC : letter % 8 / 2;
	if (kind == THUNK) {
		read_number(p);
		*ret_prefix = "non-virtual thunk to ";
	}
	return read_function(p, kind != STATIC);
}

/** The function that constructs or destroys a static variable. */
static struct symbol read_initializer(struct parser *p, const char *role)
{
	const char *variable;
	if (*p->at == '?' && p->at[1] != '$') {
		variable = read_symbol(p).name;
		expect_one(p, "@");
		expect_one(p, "@");
	} else {
		variable = read_class_name(p);
	}
	const char *prefix, *name = text(p, "`dynamic %s for '%s''", role, variable);
	return (struct symbol){name, name, read_signature(p, &prefix).right};
}

static struct symbol read_declaration(struct parser *p)
{
	const char *own = read_own_name(p), *owner = NULL, *prefix = "", *suffix = "";
	const char *scopes = read_scopes(p, &owner);
	struct type signature = {"", ""};
	int data = accept_one(p, "0123467");
	if (data >= 0)
		suffix = read_data(p, data >= 5);
	else
		signature = read_signature(p, &prefix);
	if (*own == *CONVERSION)
		own = text(p, "operator %s%s", signature.left, own + 1);
	else if (*own == *CONSTRUCTOR || *own == *DESTRUCTOR)
		own = text(p, "%s%s%s", *own == *DESTRUCTOR ? "~" : "", owner ? owner : fail(p),
			   own + 1);
	return (struct symbol){text(p, "%s%s%s%s", prefix, scopes, own, suffix), own,
			       signature.right};
}

static struct symbol read_symbol(struct parser *p)
{
	enter(p);
	expect_one(p, "?");
	struct symbol symbol = accept(p, "?__E")   ? read_initializer(p, "initializer")
			       : accept(p, "?__F") ? read_initializer(p, "atexit destructor")
						   : read_declaration(p);
	p->depth--;
	return symbol;
}
// NOLINTEND(misc-no-recursion)

bool hw_msvc_demangle(const char *symbol, hw_buffer *name, hw_buffer *parameters)
{
	static const char marks[] = CONSTRUCTOR DESTRUCTOR CONVERSION;
	struct parser p = {.at = symbol};
	struct symbol read = read_symbol(&p);
	bool is_whole = !p.has_failed && !*p.at && !strpbrk(read.name, marks) &&
			!strpbrk(read.parameters, marks);
	if (is_whole) {
		hw_buffer_add_text(name, read.name);
		hw_buffer_add_text(parameters, read.parameters);
	}
	hw_arena_deinit(&p.arena);
	return is_whole;
}
