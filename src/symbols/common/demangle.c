#include "symbols/common/demangle.h"

#include "symbols/common/msvc_demangle.h"
#include "symbols/common/msvc_spelling.h"

#include <ctype.h>
#define HAVE_DECL_BASENAME 1 // Or libiberty.h declares it against glibc.
#include "base/text/strings.h"
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> // Where Fedora and its kin have it.
#endif

enum { MAX_SYMBOL_SIZE = 8 << 10 }; ///< Demangling one takes up to 2 MiB of stack.

void hw_names_deinit(struct hw_names *names)
{
	hw_vec_deinit(&names->name);
	hw_vec_deinit(&names->full_name);
}

/** Steps over `prefix` if the text starts with it. */
static bool skip(const char **text, const char *prefix)
{
	size_t size = strlen(prefix);
	if (strncmp(*text, prefix, size) != 0)
		return false;
	*text += size;
	return true;
}

static bool is_clone_suffix(const char *text)
{
	static const char *const words[] = {
		"cold",	      "isra", "constprop", "part",	  "lto_priv",
		"localalias", "llvm", "__uniq",	   "specialized", "__part",
	};
	for (size_t i = 0; i < HW_COUNT(words); i++) {
		const char *rest = text;
		if (skip(&rest, words[i]) && (!*rest || *rest == '.'))
			return true;
	}
	return false;
}

size_t hw_symbol_unversioned_size(const char *symbol)
{
	return strcspn(symbol, *symbol == '?' ? "" : "@"); // MSVC's names are full of them.
}

size_t hw_symbol_stem_size(const char *symbol)
{
	size_t size = hw_symbol_unversioned_size(symbol);
	// Rust's legacy mangling writes `::` as two dots.
	for (const char *dot = symbol; (dot = strchr(dot, '.')) && dot < symbol + size; dot++)
		if (dot > symbol && dot[-1] != '.' && is_clone_suffix(dot + 1))
			return (size_t)(dot - symbol);
	return size;
}

/** Just past the parenthesis that closes the one at `text`, or NULL. */
static const char *skip_parentheses(const char *text)
{
	for (size_t depth = 0; *text; text++) {
		depth += *text == '(';
		if (*text == ')' && !--depth)
			return text + 1;
	}
	return NULL;
}

/** Writes gcc's `{lambda(int)#1}` or clang's `$_0` as `{lambda#1}`. NULL if there is neither. */
static const char *add_lambda(hw_buffer *out, const char *text, bool starts_word)
{
	unsigned long number;
	char *end;
	if (skip(&text, "{lambda")) {
		text = *text == '(' ? skip_parentheses(text) : NULL;
		if (!text || !skip(&text, "#"))
			return NULL;
		number = strtoul(text, &end, 10);
		text = end + (*end == '}');
	} else if (starts_word && skip(&text, "$_") && isdigit((unsigned char)*text)) {
		number = strtoul(text, &end, 10) + 1;
		text = end;
	} else {
		return NULL;
	}
	hw_buffer_printf(out, "{lambda#%lu}", number);
	skip(&text, "::operator()");
	return text;
}

/** Steps over the `(int) const` of `f(int) const::local`. NULL if the text is something else. */
static const char *skip_outer_parameters(const char *text)
{
	text = *text == '(' ? skip_parentheses(text) : NULL;
	if (!text)
		return NULL;
	skip(&text, " const");
	return hw_starts_with(text, "::") ? text : NULL;
}

void hw_add_short_name(hw_buffer *out, const char *name)
{
	for (const char *at = name, *next; *at;) {
		if (skip(&at, "(anonymous namespace)::") || skip(&at, "{anonymous}::"))
			continue;
		if (skip(&at, "}::operator()")) {
			hw_buffer_add_text(out, "}");
		} else if (skip(&at, "[abi:")) {
			at += strcspn(at, "]");
			skip(&at, "]");
		} else if (skip(&at, "operator()")) {
			hw_buffer_add_text(out, "operator()");
		} else if ((next = add_lambda(out, at, at == name || strchr(":< ", at[-1]))) ||
			   (next = skip_outer_parameters(at))) {
			at = next;
		} else {
			hw_vec_push(out, *at++);
		}
	}
}

static bool demangle_rust(const char *stem, struct hw_names *ret)
{
	HW_AUTO_FREE char *name = hw_given_memory(rust_demangle(stem, DMGL_NO_OPTS));
	HW_AUTO_FREE char *full_name =
		name ? hw_given_memory(rust_demangle(stem, DMGL_VERBOSE)) : NULL;
	if (!full_name)
		return false;
	hw_buffer_add_text(&ret->name, name);
	hw_buffer_add_text(&ret->full_name, full_name);
	return true;
}

/**
 * gcc's parts of a coroutine take its frame, whose type is named after the coroutine's own symbol:
 * `_Z4stepPZ4stepiE14_Z4stepi.Frame.actor`. Returns where that symbol begins; else `symbol`.
 */
static const char *coroutine_of(const char *symbol)
{
	const char *frame = strstr(symbol, ".Frame");
	for (const char *at = symbol; frame && at < frame; at++) {
		char *name;
		if (isdigit((unsigned char)*at) &&
		    strtoul(at, &name, 10) == (size_t)(frame - name) + strlen(".Frame") &&
		    hw_starts_with(name, "_Z"))
			return name;
	}
	return symbol;
}

static bool demangle_cxx(const char *stem, struct hw_names *ret)
{
	stem = coroutine_of(stem);
	const char *suffix = stem + strcspn(stem, ".");
	HW_AUTO_FREE char *mangled = hw_format("%.*s", (int)(suffix - stem), stem);
	// libiberty's own guard for the stack refuses 1 KiB, which real templates exceed.
	int options = DMGL_ANSI | (suffix - stem < MAX_SYMBOL_SIZE ? DMGL_NO_RECURSE_LIMIT : 0);
	HW_AUTO_FREE char *name = hw_given_memory(cplus_demangle_v3(mangled, options));
	HW_AUTO_FREE char *full_name =
		hw_given_memory(cplus_demangle_v3(mangled, options | DMGL_PARAMS));
	if (!name || !full_name)
		return false;
	// A suffix marks a part that the compiler made: `.resume`, `.avx2`. Only a parallel region,
	// such as `._omp_fn.0`, is a function apart.
	if (!hw_starts_with(suffix, "._omp_") && !hw_starts_with(suffix, ".omp_"))
		suffix = "";
	// A thunk's name keeps the parameters of its target.
	char *parameters = strstr(name, "thunk to ") ? strchr(name, '(') : NULL;
	while (parameters) {
		const char *after = skip_parentheses(parameters);
		if (after && (!*after || !strcmp(after, " const")))
			*parameters = '\0';
		parameters = after && *parameters ? strchr(after, '(') : NULL;
	}
	hw_add_short_name(&ret->name, name);
	hw_buffer_add_text(&ret->name, suffix);
	hw_buffer_printf(&ret->full_name, "%s%s", full_name, suffix);
	return true;
}

void hw_names_from_msvc(const char *name, const char *parameters, struct hw_names *ret)
{
	ret->name.count = ret->full_name.count = 0;
	hw_add_respelled(&ret->full_name, name);
	hw_add_short_name(&ret->name, hw_buffer_text(&ret->full_name));
	hw_add_respelled(&ret->full_name, parameters);
}

static bool demangle_msvc(const char *stem, struct hw_names *ret)
{
	HW_AUTO_FREE hw_buffer name = {0}, parameters = {0};
	if (!hw_msvc_demangle(stem, &name, &parameters))
		return false;
	hw_names_from_msvc(hw_buffer_text(&name), hw_buffer_text(&parameters), ret);
	return true;
}

/** gfortran writes a module's procedure as `__module_MOD_procedure`. */
static bool demangle_fortran(const char *stem, struct hw_names *ret)
{
	const char *middle = skip(&stem, "__") ? strstr(stem, "_MOD_") : NULL;
	if (!middle || !islower((unsigned char)*stem))
		return false;
	hw_buffer_printf(&ret->name, "%.*s::%s", (int)(middle - stem), stem,
			 middle + strlen("_MOD_"));
	hw_buffer_add(&ret->full_name, ret->name.at, ret->name.count);
	return true;
}

enum hw_mangling hw_demangle(const char *symbol, struct hw_names *ret)
{
	HW_AUTO_FREE char *stem = hw_format("%.*s", (int)hw_symbol_stem_size(symbol), symbol);
	ret->name.count = ret->full_name.count = 0;
	// Rust's legacy names are valid C++ names too, so it goes first.
	if (demangle_rust(stem, ret))
		return HW_MANGLED_RUST;
	if ((hw_starts_with(stem, "_Z") && demangle_cxx(stem, ret)) ||
	    (*stem == '?' && demangle_msvc(stem, ret)))
		return HW_MANGLED_CXX;
	if (demangle_fortran(stem, ret))
		return HW_MANGLED_FORTRAN;
	hw_buffer_add_text(&ret->name, stem);
	hw_buffer_add_text(&ret->full_name, stem);
	return HW_MANGLED_NOT;
}

bool hw_is_file_local(const char *symbol)
{
	if (*symbol == '?')
		return strstr(symbol, "@?A0x");
	symbol = coroutine_of(symbol);
	if (strstr(symbol, "_GLOBAL__N") || strstr(symbol, "$_"))
		return true;
	// An `L` precedes a static's own name: `_ZL4stepv`, `_ZN2nsL4stepEv`, `_ZZL4stepvE...`.
	const char *at = symbol + strspn(symbol, "_ZNK");
	for (char *end; isdigit((unsigned char)*at);) {
		size_t size = strtoul(at, &end, 10);
		at = end + strnlen(end, size);
	}
	return *at == 'L';
}
