/** @file The first few lines of C, C++ or Rust text as tokens, without comments. Any bytes do. */
#pragma once
#include "base/memory.h"

enum { HW_MOST_TOKENS = 160 };

struct hw_token {
	const char *at; ///< Borrowed.
	int size;
	int line;    ///< From 0.
	int partner; ///< The bracket that matches this one, or -1.
	bool is_word, follows_space;
};

struct hw_tokens {
	struct hw_token at[HW_MOST_TOKENS];
	int count;
};

void hw_tokens_read(const char *text, struct hw_tokens *ret);

/** Whether the token is one of `choices`, which spaces separate. False for any index outside. */
bool hw_token_is(const struct hw_tokens *tokens, int index, const char *choices);

/** Whether it is an identifier, a keyword or a number. False for any index outside. */
static inline bool hw_token_is_word(const struct hw_tokens *tokens, int index)
{
	return index >= 0 && index < tokens->count && tokens->at[index].is_word;
}
