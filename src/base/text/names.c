#include "base/text/names.h"

#include "base/interner.h"
#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "base/text/utf8.h"

#include <ctype.h>

#define GAP "..."

enum fate { SHOWN, LEFT_OUT, PINNED };

struct shortener {
	const char *name;
	size_t length, width;
	size_t start;	///< Past `queue->guard in ` or `server:`, which say which one it is.
	uint8_t *fates; ///< By byte.
	hw_buffer text; ///< The name as it stands.
	bool fits;
};

static void render(struct shortener *self)
{
	self->text.count = 0;
	for (size_t at = 0, end = 0; at < self->length; at = end) {
		bool is_out = self->fates[at] == LEFT_OUT;
		while (end < self->length && (self->fates[end] == LEFT_OUT) == is_out)
			end++;
		if (is_out && end - at > strlen(GAP))
			hw_buffer_add_text(&self->text, GAP);
		else
			hw_buffer_add(&self->text, self->name + at, end - at);
	}
	self->fits = hw_text_width(hw_buffer_text(&self->text)) <= self->width;
}

/** Does nothing once the name fits. */
static void leave_out(struct shortener *self, size_t begin, size_t end)
{
	bool changes = false;
	for (size_t at = begin; !self->fits && at < end; at++) {
		changes |= self->fates[at] == SHOWN;
		self->fates[at] = self->fates[at] == PINNED ? PINNED : LEFT_OUT;
	}
	if (changes)
		render(self);
}

static bool is_in_word(char byte)
{
	return (uint8_t)byte >= 0x80 || isalnum((uint8_t)byte) || byte == '_' || byte == '\\';
}

static void pin_difference(struct shortener *self, const char *rival)
{
	const char *name = self->name;
	size_t begin = 0;
	while (name[begin] && name[begin] == rival[begin])
		begin++;
	if (name[begin] == rival[begin])
		return;
	size_t end = begin;
	if (!is_in_word(name[end]) && !is_in_word(rival[end])) {
		end += name[end] != '\0';
	} else {
		while (begin && is_in_word(name[begin - 1]))
			begin--;
		while (is_in_word(name[end]))
			end++;
	}
	memset(self->fates + begin, PINNED, end - begin);
}

static size_t start_of_function(const char *name)
{
	const char *in = strstr(name, " in ");
	if (in)
		return (size_t)(in - name) + strlen(" in ");
	size_t place = strcspn(name, ": <(");
	return name[place] == ':' && name[place + 1] != ':' ? place + 1 : 0;
}

/** What is in Rust's `<T as Trait>::f` and Go's `pkg.(*T).f` is a scope, and no argument. */
static void leave_out_arguments(struct shortener *self, char opener, char closer)
{
	const char *name = self->name;
	size_t depth = 0, begin = 0;
	for (size_t at = self->start; at < self->length; at += hw_token_length(name, name + at)) {
		bool is_scope = at == self->start ? opener == '<' : name[at - 1] == '.';
		if (name[at] == opener && (depth || !is_scope) && !depth++)
			begin = at + 1;
		else if (name[at] == closer && depth && !--depth)
			leave_out(self, begin, at);
	}
}

static void leave_out_folders(struct shortener *self)
{
	const char *first = strchr(self->name + self->start, '/');
	if (first)
		leave_out(self, (size_t)(first + 1 - self->name),
			  (size_t)(strrchr(first, '/') - self->name));
}

/** A lambda or a closure is known only by the function that it is in. */
static bool is_anonymous(const char *name)
{
	return *name == '{' || hw_starts_with(name, "operator()");
}

static void leave_out_scopes(struct shortener *self)
{
	const char *name = self->name;
	// Go and Java part scopes with dots. In an address, those are a library's version.
	bool has_dots = !strpbrk(name + self->start, ": +");
	size_t depth = 0;
	for (size_t at = self->start; at < self->length; at += hw_token_length(name, name + at)) {
		if (strchr("<({", name[at]))
			depth++;
		else if (strchr(">)}", name[at]))
			depth -= depth > 0;
		else if (!depth && hw_starts_with(name + at, "::") && !is_anonymous(name + at + 2))
			leave_out(self, self->start, at);
		else if (!depth && has_dots && name[at] == '.' && isalpha((uint8_t)name[at + 1]))
			leave_out(self, self->start, at + 1);
	}
}

/** Of a character, or of one that is spelled out. */
static size_t character_length(const char *at)
{
	uint32_t code;
	if (*at == '\\' && (at[1] == 'x' || at[1] == 'u'))
		return 2 + strspn(at + 2, "0123456789abcdef");
	size_t length = hw_utf8_decode(at, &code);
	return HW_MAX(length, 1);
}

static void cut_from_left(struct shortener *self, size_t at, size_t spared)
{
	for (size_t next; at + spared < self->length; at = next) {
		next = at + character_length(self->name + at);
		leave_out(self, at, next);
	}
}

static void force_to_fit(struct shortener *self)
{
	enum { FEWEST = 8 };
	// A lock is known by its expression rather than by the function that takes it.
	if (self->start && self->name[self->start - 1] == ' ')
		leave_out(self, self->start, self->length);
	cut_from_left(self, self->start, FEWEST);
	for (size_t at = 0; at < self->length; at++)
		self->fates[at] = self->fates[at] == PINNED ? SHOWN : self->fates[at];
	cut_from_left(self, 0, 0);
}

static void leave_out_until_it_fits(struct shortener *self)
{
	render(self);
	leave_out_arguments(self, '(', ')');
	leave_out_arguments(self, '<', '>');
	leave_out_folders(self);
	leave_out_scopes(self);
}

static void shorten(hw_buffer *to, const char *name, size_t width, bool must_fit,
		    const hw_texts *rivals)
{
	HW_AUTO_FREE uint8_t *fates = hw_new_array(uint8_t, strlen(name) + 1);
	struct shortener self = {name, strlen(name), width, start_of_function(name),
				 .fates = fates};
	hw_vec_each(rival, rivals)
		pin_difference(&self, *rival);
	leave_out_until_it_fits(&self);
	if (must_fit && !self.fits)
		force_to_fit(&self);
	hw_buffer_add_text(to, hw_buffer_text(&self.text));
	hw_vec_deinit(&self.text);
}

void hw_add_brief_name(hw_buffer *to, const char *name, size_t width)
{
	shorten(to, name, width, false, &(hw_texts){0});
}

void hw_add_fitted_name(hw_buffer *to, const char *name, size_t width)
{
	shorten(to, name, width, true, &(hw_texts){0});
}

static void show(struct hw_listed_name *name, bool must_fit, const hw_texts *rivals,
		 struct hw_arena *arena)
{
	name->shown = name->whole;
	if (hw_text_width(name->whole) <= name->width)
		return;
	HW_AUTO_FREE hw_buffer text = {0};
	shorten(&text, name->whole, name->width, must_fit, rivals);
	name->shown = hw_arena_strdup(arena, hw_buffer_text(&text));
}

/** Equal for names that differ only in their scopes and arguments. */
static uint32_t own_name_of(const char *name, struct hw_interner *own_names)
{
	HW_AUTO_FREE uint8_t *fates = hw_new_array(uint8_t, strlen(name) + 1);
	struct shortener self = {name, strlen(name), 0, start_of_function(name), .fates = fates};
	leave_out_until_it_fits(&self);
	self.text.count = 0;
	for (size_t at = self.start; at < self.length; at++)
		if (fates[at] == SHOWN && (self.text.count || name[at] != ':'))
			hw_vec_push(&self.text, name[at]);
	uint32_t id = hw_intern(own_names, hw_buffer_text(&self.text));
	hw_vec_deinit(&self.text);
	return id;
}

static void tell_apart(hw_listed_names *names, const struct hw_keyed_id *alike, size_t count,
		       bool must_fit, struct hw_arena *arena)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner distinct = {0};
	HW_AUTO_FREE hw_texts rivals = {0};
	for (size_t i = 0; i < count; i++)
		if (hw_intern(&distinct, names->at[alike[i].id].whole) == rivals.count)
			hw_vec_push(&rivals, names->at[alike[i].id].whole);
	for (size_t i = 0; i < count; i++)
		show(&names->at[alike[i].id], must_fit, &rivals, arena);
}

void hw_shorten_names(hw_listed_names *names, bool must_fit, struct hw_arena *arena)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner own_names = {0};
	HW_AUTO_FREE hw_keyed_ids by_own_name = {0};
	for (uint32_t id = 0; id < names->count; id++)
		hw_vec_push(&by_own_name,
			    (struct hw_keyed_id){own_name_of(names->at[id].whole, &own_names), id});
	hw_sort_by_key(&by_own_name);
	for (size_t first = 0, end; first < by_own_name.count; first = end) {
		end = hw_end_of_run(&by_own_name, first);
		tell_apart(names, &by_own_name.at[first], end - first, must_fit, arena);
	}
}

/** Of the gap or the spelled-out character that the text starts with; else 0. */
static size_t gap_length(const char *at)
{
	if (hw_starts_with(at, GAP))
		return strspn(at, ".");
	if (hw_starts_with(at, "\xe2\x80\xa6")) // An ellipsis, as the page has.
		return strlen("\xe2\x80\xa6");
	return *at == '\\' && character_length(at) > 2 ? character_length(at) : 0;
}

char *hw_glob_for_shown(const char *shown)
{
	HW_AUTO_FREE hw_buffer glob = {0};
	bool has_gap = false;
	for (const char *at = shown; *at;) {
		size_t gap = gap_length(at);
		if (!gap && strchr("*?[\\", *at))
			hw_buffer_add_text(&glob, "\\");
		hw_buffer_add(&glob, gap ? "*" : at, 1);
		has_gap |= gap > 0;
		at += HW_MAX(gap, 1);
	}
	return has_gap ? hw_strdup(hw_buffer_text(&glob)) : NULL;
}
