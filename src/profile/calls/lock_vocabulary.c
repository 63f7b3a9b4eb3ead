#include "profile/calls/lock_vocabulary.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 16 };

static unsigned meaning_of(const char *word, size_t size)
{
	static const struct {
		unsigned meaning;
		const char *words;
	} vocabulary[] = {
		{HW_WORD_PRIMITIVE,
		 " mutex mutexes mtx mu rwlock rwsem spinlock cond condvar condition "
		 "cnd cv sem sema semaphore barrier latch futex critical "},
		{HW_WORD_LOCK, " lock "},
		{HW_WORD_LOCKS,
		 " lock unlock relock trylock timedlock clocklock rdlock wrlock rdunlock "
		 "wrunlock tryrdlock trywrlock timedrdlock timedwrlock clockrdlock "
		 "clockwrlock rlock wlock runlock wunlock "},
		{HW_WORD_ACQUIRES, " acquire release "},
		{HW_WORD_WAITS, " wait timedwait clockwait trywait await notify arrive "},
		{HW_WORD_USES,
		 " init initialize create destroy enter leave exit signal broadcast post "
		 "wake drop "},
		{HW_WORD_CREATES, " new alloc allocate open "},
		{HW_WORD_ACCESS, " read write reader writer shared exclusive rw "},
		{HW_WORD_MANNER, " try timed timeout until slow fast contended internal impl raw "
				 "recursive nest var variable any base section one all "},
		{HW_WORD_GUARD, " guard locker holder "},
		{HW_WORD_SYSTEM, " thread pthread omp "},
		{HW_WORD_PURPOSE,
		 " test bench benchmark stress hold with without under for and then "
		 "while when after before do run "},
		{HW_WORD_SETS, " set unset "},
		{HW_WORD_SPIN, " spin "},
		{HW_WORD_OWNED, " mutex mutexes mtx mu rwlock rwsem spinlock critical "},
		{HW_WORD_CONDITION, " cond condvar condition cnd cv "},
		{HW_WORD_ENTERS, " enter "},
		{HW_WORD_LETS_GO, " unlock rdunlock wrunlock runlock wunlock release notify leave "
				  "exit signal broadcast post wake drop unset "},
		{HW_WORD_WHEN, " when "},
	};
	if (size > LONGEST_WORD)
		return 0;
	char key[LONGEST_WORD + sizeof("  ")] = " ";
	for (size_t i = 0; i < size; i++)
		key[i + 1] = (char)tolower((unsigned char)word[i]);
	key[size + 1] = ' ';
	unsigned meaning = 0;
	for (size_t i = 0; i < HW_COUNT(vocabulary); i++)
		if (strstr(vocabulary[i].words, key))
			meaning |= vocabulary[i].meaning;
	return meaning;
}

/** `RWLock` is `RW` and `Lock`, and `PyCOND` is `Py` and `COND`. */
static size_t word_size(const unsigned char *word, size_t left)
{
	size_t size = 1;
	for (; size < left && isalpha(word[size]); size++)
		if (isupper(word[size]) &&
		    (islower(word[size - 1]) || (size + 1 < left && islower(word[size + 1]))))
			break;
	return size;
}

struct hw_words hw_words_of(const char *identifier, size_t size)
{
	struct hw_words words = {0};
	for (size_t at = 0; at < size;) {
		const unsigned char *word = (const unsigned char *)identifier + at;
		if (!isalpha(*word)) {
			at++;
			continue;
		}
		size_t length = word_size(word, size - at);
		unsigned meaning = meaning_of(identifier + at, length);
		at += length;
		words.all |= meaning;
		if (meaning & (HW_WORD_ACCESS | HW_WORD_MANNER))
			continue;
		if (words.count == HW_MOST_WORDS)
			return (struct hw_words){0};
		words.before_last = words.last;
		words.last = words.meanings[words.count++] = meaning;
	}
	return words;
}
