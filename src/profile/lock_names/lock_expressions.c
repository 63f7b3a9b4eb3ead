#include "profile/lock_names/lock_expressions.h"

#include "base/buffer.h"
#include "base/text/strings.h"
#include "base/text/utf8.h"
#include "profile/calls/lock_vocabulary.h"
#include "profile/lock_names/source_lexer.h"

#include <ctype.h>

/** Tokens from `start` up to `end`. An empty one stands for a lock that cannot be named. */
struct range {
	int start, end;
};

static const char connectors[] = ". -> ::";

static struct hw_words words_at(const struct hw_tokens *t, int index)
{
	return hw_words_of(t->at[index].at, t->at[index].is_word ? (size_t)t->at[index].size : 0);
}

/** Past the token, or past the whole group that it opens. */
static int step_over(const struct hw_tokens *t, int index)
{
	return HW_MAX(index, t->at[index].partner) + 1;
}

/** Past the template arguments at `index`, if there are any. */
static int skip_angles(const struct hw_tokens *t, int index)
{
	if (!hw_token_is(t, index, "<"))
		return index;
	for (int at = index, depth = 0; at < t->count && !hw_token_is(t, at, ";");
	     at = step_over(t, at)) {
		depth += hw_token_is(t, at, "<") - hw_token_is(t, at, ">");
		if (!depth)
			return at + 1;
	}
	return index;
}

/** The argument that starts at `start`, in the list that `open` opens. */
static struct range argument(const struct hw_tokens *t, int open, int start)
{
	int end = start;
	while (end < t->at[open].partner && !hw_token_is(t, end, ","))
		end = step_over(t, end);
	return (struct range){start, end};
}

/** The names, members, indexes and calls that end just before `end`: `shards[i].mu`. */
static struct range operand_before(const struct hw_tokens *t, int end)
{
	int start = end;
	while (start > 0) {
		if (hw_token_is(t, start - 1, ") ]") && t->at[start - 1].partner >= 0) {
			start = t->at[start - 1].partner;
			if (hw_token_is(t, start - 1, ">") && !t->at[start].follows_space)
				break;
			bool goes_on =
				hw_token_is_word(t, start - 1) ||
				(hw_token_is(t, start - 1, ") ]") && !t->at[start].follows_space);
			if (!goes_on || hw_token_is(t, start - 1, "return else do match in"))
				return (struct range){start, end};
		} else if (!hw_token_is_word(t, --start)) {
			break;
		} else if (hw_token_is(t, start - 1, connectors)) {
			start--;
		} else {
			return (struct range){start, end};
		}
	}
	return (struct range){0};
}

/** Strips `&`, casts and outer parentheses. */
static struct range bare(const struct hw_tokens *t, struct range r)
{
	while (r.end - r.start > 1) {
		int next = step_over(t, r.start);
		bool is_group = hw_token_is(t, r.start, "(") && next > r.start + 1;
		if (is_group && next == r.end)
			r = (struct range){r.start + 1, r.end - 1};
		else if (hw_token_is(t, r.start, "& mut") ||
			 (is_group && (hw_token_is_word(t, next) || hw_token_is(t, next, "& ( *"))))
			r.start = next;
		else if (hw_token_is(t, r.start, "static_cast reinterpret_cast const_cast"))
			r.start = skip_angles(t, next);
		else
			break;
	}
	return r;
}

/** Whether it names one object, unlike a literal, a choice or a parameter's declaration. */
static bool is_operand(const struct hw_tokens *t, struct range r)
{
	r.start += hw_token_is(t, r.start, "*");
	if (r.start >= r.end || isdigit((unsigned char)*t->at[r.start].at) ||
	    hw_token_is(t, r.start, "NULL nullptr void true false"))
		return false;
	int end = r.start;
	while (end < r.end && !hw_token_is(t, end, "+")) // As in `locks + i`.
		end = step_over(t, end);
	struct range operand = operand_before(t, end);
	return operand.start == r.start && operand.end == end;
}

static bool is_printable(const char *text)
{
	for (uint32_t code; *text;) {
		size_t size = hw_utf8_decode(text, &code);
		if (!size || code < ' ' || (code >= 0x7f && code < 0xa0))
			return false;
		text += size;
	}
	return true;
}

/** NULL unless it is short, printable text. */
static char *spell(const struct hw_tokens *t, struct range r)
{
	HW_AUTO_FREE hw_buffer text = {0};
	for (int i = r.start; i < r.end; i++) {
		if (i > r.start && t->at[i].follows_space && !hw_token_is(t, i, ". -> :: ) ]") &&
		    !hw_token_is(t, i - 1, ". -> :: ( ["))
			hw_buffer_add_text(&text, " ");
		hw_buffer_add(&text, t->at[i].at, (size_t)t->at[i].size);
	}
	const char *spelled = hw_buffer_text(&text);
	return text.count <= HW_LONGEST_LOCK_EXPRESSION && is_printable(spelled)
		       ? hw_strdup(spelled)
		       : NULL;
}

/** For a function whose name leaves it open: `item_lock(hash)` takes no lock called `hash`. */
static bool looks_like_lock(const struct hw_tokens *t, struct range r)
{
	if (hw_token_is(t, r.start, "&"))
		return true;
	int last_name = -1;
	r = bare(t, r);
	for (int i = r.start; i < r.end; i = step_over(t, i))
		if (t->at[i].is_word)
			last_name = i;
	return last_name >= 0 && words_at(t, last_name).last & (HW_WORD_NOUN | HW_WORD_GUARD);
}

/** `mu.lock()`, `ready.wait(lock)`, `table.read()`. */
static bool find_in_method(const struct hw_tokens *t, int name, struct range *ret)
{
	if (!hw_token_is(t, name - 1, ". ->") || !hw_token_is(t, name + 1, "("))
		return false;
	struct hw_words words = words_at(t, name);
	unsigned verbs = HW_WORD_LOCKS | HW_WORD_ACQUIRES | HW_WORD_WAITS;
	bool is_access =
		!words.count && words.all & HW_WORD_ACCESS && hw_token_is(t, name + 2, ")");
	bool is_verb = words.meanings[0] & verbs &&
		       (words.count == 1 || words.last & (HW_WORD_PURPOSE | HW_WORD_WAITS));
	*ret = operand_before(t, name - 1);
	return is_access || is_verb || hw_token_is(t, name, "call_once get_or_init");
}

/** `std::lock_guard<std::mutex> hold(mu)`, `std::unique_lock(mu)`, `MutexLock hold(&mu)`. */
static bool find_in_guard(const struct hw_tokens *t, int name, struct range *ret)
{
	bool is_standard = hw_token_is(t, name, "lock_guard unique_lock shared_lock scoped_lock");
	int open = skip_angles(t, name + 1);
	bool has_variable = hw_token_is_word(t, open);
	open += has_variable;
	struct hw_words words = words_at(t, name);
	if (!hw_token_is(t, open, "( {") || !(words.last & (HW_WORD_LOCK | HW_WORD_GUARD)) ||
	    !(is_standard || has_variable))
		return false;
	*ret = argument(t, open, open + 1);
	if (hw_token_is(t, name, "scoped_lock") && hw_token_is(t, ret->end, ","))
		*ret = (struct range){0};
	return words.all & HW_WORD_NOUN || looks_like_lock(t, *ret);
}

/** The first `lock` of `void lock() { mu.lock(); }`. */
static bool is_definition(const struct hw_tokens *t, int name)
{
	return hw_token_is_word(t, name - 1) &&
	       hw_token_is(t, step_over(t, name + 1), "{ const noexcept override ->");
}

/** `done = CreateEventW(...)`, `WaitForSingleObject(done, ...)`: names that Windows fixes. */
static bool find_in_windows_call(const struct hw_tokens *t, int name, struct range *ret)
{
	static const char *const makers[] = {"CreateMutex", "CreateSemaphore", "CreateEvent",
					     "OpenMutex",   "OpenSemaphore",   "OpenEvent"};
	static const char users[] =
		"WaitForSingleObject WaitForSingleObjectEx SetEvent PulseEvent WaitOnAddress "
		"WakeByAddressSingle WakeByAddressAll SleepConditionVariableCS "
		"SleepConditionVariableSRW InitializeCriticalSectionAndSpinCount "
		"InitializeCriticalSectionEx InitializeSRWLock AcquireSRWLockExclusive "
		"AcquireSRWLockShared ReleaseSRWLockExclusive ReleaseSRWLockShared "
		"InitializeSynchronizationBarrier EnterSynchronizationBarrier";
	if (!hw_token_is(t, name + 1, "("))
		return false;
	for (size_t i = 0; i < HW_COUNT(makers); i++) {
		size_t size = strlen(makers[i]);
		if ((size_t)t->at[name].size < size || memcmp(t->at[name].at, makers[i], size) != 0)
			continue;
		int equals = name - 1 - hw_token_is(t, name - 1, "::");
		*ret = hw_token_is(t, equals, "=") ? operand_before(t, equals) : (struct range){0};
		return true;
	}
	*ret = argument(t, name + 1, name + 2);
	return hw_token_is(t, name, users);
}

/** `pthread_mutex_lock(&mu)`, `LOCK(mu)`, `slots = sem_open(...)`. */
static bool find_in_function(const struct hw_tokens *t, int name, struct range *ret)
{
	int open = name + 1;
	if (!hw_token_is(t, open, "(") || is_definition(t, name))
		return false;
	*ret = argument(t, open, open + 1);
	if (hw_token_is(t, open + 1, "SYS_futex __NR_futex")) {
		*ret = argument(t, open, ret->end + 1);
		return true;
	}
	if (hw_token_is(t, name, "pthread_once call_once"))
		return true;
	struct hw_words words = words_at(t, name);
	if (!(words.all & HW_WORD_VERB) || !(words.all & (HW_WORD_NOUN | HW_WORD_LOCKS)))
		return false;
	if (words.all & HW_WORD_CREATES && !hw_token_is(t, ret->start, "&")) {
		*ret = operand_before(t, name - 1);
		return hw_token_is(t, name - 1, "=");
	}
	if (hw_token_is(t, name - 2, "std boost") && hw_token_is(t, name, "lock try_lock"))
		*ret = (struct range){0}; // It takes several.
	bool is_plain = words.count == 1 || words.all & HW_WORD_SYSTEM ||
			(words.all & (HW_WORD_PRIMITIVE | HW_WORD_SPIN) && words.last);
	return (is_plain && !(words.all & HW_WORD_PURPOSE)) || looks_like_lock(t, *ret);
}

/** The first line's tokens, with those of the lines that only carry on its last expression. */
static int head_size(const struct hw_tokens *t)
{
	int size = 0;
	for (int line = 0; size < t->count; line = t->at[size++].line)
		if (t->at[size].line > line &&
		    !(size && (hw_token_is(t, size, ". ->") || hw_token_is(t, size - 1, ". -> ="))))
			break;
	return size;
}

char *hw_lock_expression(const char *text)
{
	struct hw_tokens tokens;
	const struct hw_tokens *t = &tokens;
	hw_tokens_read(text, &tokens);
	HW_AUTO_FREE char *found = NULL;
	int last_name = -1;
	for (int name = 0, end = head_size(t); name < end; name++) {
		struct range lock;
		if (!t->at[name].is_word ||
		    !(find_in_windows_call(t, name, &lock) || find_in_method(t, name, &lock) ||
		      find_in_guard(t, name, &lock) || find_in_function(t, name, &lock)))
			continue;
		// In `log.lock().unwrap().write()`, the second call is on the guarded data.
		if (lock.start <= last_name && last_name < lock.end)
			continue;
		lock = bare(t, lock);
		HW_AUTO_FREE char *spelled = is_operand(t, lock) ? spell(t, lock) : NULL;
		// Nothing tells which of two locks on one line is meant.
		if (!spelled || (found && !hw_equal(found, spelled)))
			return NULL;
		if (!found)
			found = hw_move(spelled);
		last_name = name;
	}
	return hw_move(found);
}

char *hw_method_receiver(const char *text)
{
	struct hw_tokens tokens;
	const struct hw_tokens *t = &tokens;
	hw_tokens_read(text, &tokens);
	int end = 0;
	while (end < t->count && !hw_token_is(t, end, ";"))
		end = step_over(t, end);
	if (end >= t->count || !hw_token_is(t, end - 1, ")") || !hw_token_is(t, end - 2, "(") ||
	    !hw_token_is_word(t, end - 3) || !hw_token_is(t, end - 4, ". ->"))
		return NULL;
	struct range receiver = {0, end - 4};
	return is_operand(t, receiver) ? spell(t, receiver) : NULL;
}
