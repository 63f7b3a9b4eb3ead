/** @file What the commands that record have in common. */
#pragma once
#include "record/record.h"

/** hw_record, which also says what to do about a command that cannot start. */
HW_MUST_CHECK struct hw_error *hw_record_with_advice(struct hw_record_options *options,
						     const char *hint, struct hw_recorded *ret);
/** hotwait's exit status, once hw_record_await has returned. It may end the process. */
int hw_conclude_recording(const struct hw_recorded *recorded);
/** Sets the rate and the engine from --rate and --engine, which may be NULL. */
HW_MUST_CHECK struct hw_error *hw_parse_sampling(const char *rate, const char *engine,
						 struct hw_record_options *options);
extern const hw_texts hw_engine_names;
