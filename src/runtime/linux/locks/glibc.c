#include "runtime/linux/locks/glibc.h"

#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/libpthread.h"

uint8_t hw_condition_word_index;

/**
 * A fix in glibc 2.41 moved the word, and distributions took that fix into older versions. So no
 * number tells: we see which word glibc sets for a condition that is shared.
 */
static uint8_t find_condition_word(void)
{
	__typeof__(pthread_condattr_setpshared) *share =
		hw_libc_function("pthread_condattr_setpshared");
	__typeof__(pthread_cond_init) *init = hw_libc_function("pthread_cond_init");
	pthread_condattr_t attributes = {0};
	union {
		pthread_cond_t whole;
		uint32_t words[HW_CONDITION_WORDS];
	} condition = {0};
	if (!share || !init || share(&attributes, PTHREAD_PROCESS_SHARED) != 0 ||
	    init(&condition.whole, &attributes) != 0)
		return HW_CONDITION_WORDS;
	uint8_t index = 1;
	while (index < HW_CONDITION_WORDS && condition.words[index] != 1)
		index++;
	return index;
}

__attribute__((constructor)) static void find_layouts(void)
{
	if (hw_has_libpthread() && !HW_PEEK(hw_condition_word_index))
		__atomic_store_n(&hw_condition_word_index, find_condition_word(), __ATOMIC_RELAXED);
}

unsigned hw_condition_word_slowly(const pthread_cond_t *condition)
{
	find_layouts();
	size_t index = HW_PEEK(hw_condition_word_index);
	if (index == HW_CONDITION_WORDS)
		return HW_CONDITION_ONE_WAITER; // So that no signal is missed.
	return index ? HW_PEEK(((const uint32_t *)condition)[index]) : 0;
}
