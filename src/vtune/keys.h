/**
 * @file What VTune groups and filters by. Unlike our own filters, which look at whole stacks, these
 * look only at the place whose own time it is.
 */
#pragma once
#include "analysis/sums/tally.h"
#include "base/buffer.h"

enum hw_vtune_key {
	HW_VT_FUNCTION,
	HW_VT_FUNCTION_ONLY,
	HW_VT_MODULE,
	HW_VT_THREAD,
	HW_VT_THREAD_ID,
	HW_VT_PROCESS,
	HW_VT_PROCESS_ID,
	HW_VT_SOURCE_FILE,
	HW_VT_SOURCE_LINE,
	HW_VT_SYNC_OBJECT,
	HW_VT_TASK,
	HW_VT_FRAME,
	HW_VT_FRAME_DOMAIN,
	HW_VT_ADDRESS, ///< Only in a listing.
};

/** In that order, as hw_vtune_choose takes them. */
#define HW_VTUNE_KEYS                                                                           \
	"function|function-only|module|thread|thread-id|process|process-id|source-file|source-" \
	"line|sync-obj|task|frame|frame-domain"

struct hw_vtune_filter {
	enum hw_vtune_key key;
	const char *value;
	bool excludes;
};

typedef HW_VEC(struct hw_vtune_filter) hw_vtune_filters;

enum hw_vtune_stack_mode { HW_VT_ALL_FRAMES, HW_VT_USER_ONLY, HW_VT_USER_PLUS_ONE };

/** A selection as VTune's options narrow it. It points into itself, so it must not move. */
struct hw_vtune_scope {
	struct hw_selection selection;
	struct hw_query query; ///< With no groups, but for frames.
	enum hw_vtune_stack_mode stack_mode;
};

void hw_vtune_scope_deinit(struct hw_vtune_scope *scope);
/** Keeps what has one of each key's values. It is an error if a key's values all match nothing. */
HW_MUST_CHECK struct hw_error *hw_vtune_narrow(struct hw_vtune_scope *scope,
					       const hw_vtune_filters *filters);

/** The node whose own time the bucket is. */
uint32_t hw_vtune_leaf(const struct hw_vtune_scope *scope, const struct hw_bucket *bucket);
/** The next node towards the root that is shown, or HW_NONE. */
uint32_t hw_vtune_caller(const struct hw_vtune_scope *scope, uint32_t node);

const char *hw_vtune_key_title(enum hw_vtune_key key);
/** Adds the key's value for one node of the bucket's stack, as a report shows it. */
void hw_vtune_add_key(const struct hw_vtune_scope *scope, enum hw_vtune_key key,
		      const struct hw_bucket *bucket, uint32_t node, hw_buffer *to);
/** Adds bytes that are equal for what the key puts in one row. */
void hw_vtune_add_identity(const struct hw_vtune_scope *scope, enum hw_vtune_key key,
			   const struct hw_bucket *bucket, uint32_t node, hw_buffer *to);
