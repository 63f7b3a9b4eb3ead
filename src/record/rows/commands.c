#include "record/rows/commands.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "result/masking.h"

#define FIRST_POLL_NS (10 * HW_MS)
#define LONGEST_GAP_NS (2 * HW_SECOND)
enum { MOST_POLLS_AT_ONCE = 16 };

void hw_watch_command(struct hw_row_builder *builder, uint32_t process, uint64_t time)
{
	struct hw_known_command *command = &builder->processes.at[process].command;
	if (!command->gap_ns)
		hw_vec_push(&builder->watched, process);
	command->gap_ns = FIRST_POLL_NS;
	command->due_at = time + FIRST_POLL_NS;
}

static void store(struct hw_row_builder *builder, uint32_t thread, uint64_t time,
		  enum hw_event_kind kind, const char *text)
{
	bool keeps = hw_result_number(builder->result, HW_FACT_KEEPS_ARGUMENTS);
	HW_AUTO_FREE char *shown = keeps ? hw_strdup(text) : hw_mask_command(text);
	hw_vec_push(&builder->result->events,
		    (struct hw_event_row){hw_row_builder_time(builder, time), thread, kind,
					  hw_result_add_text(builder->result, shown), HW_NONE, 0});
}

static uint64_t hash_of(const char *text)
{
	uint64_t hash = 1;
	for (; *text; text++)
		hash = hw_id_key((uint8_t)*text, hash * 31);
	return hash | 1;
}

/** `words` ends with NULL. */
static void store_arguments(struct hw_row_builder *builder, uint32_t thread, uint64_t time,
			    const char *const *words, bool has_more)
{
	uint32_t process = builder->result->threads.at[thread].process;
	builder->processes.at[process].command.first_word = hash_of(*words);
	HW_AUTO_FREE hw_buffer line = {0};
	for (; *words; words++) {
		hw_buffer_add_text(&line, line.count ? " " : "");
		HW_AUTO_FREE char *word = hw_mask_values(*words, &builder->secrets);
		hw_buffer_add_shell_word(&line, word);
	}
	hw_buffer_add_text(&line, has_more ? " ..." : "");
	store(builder, thread, time, HW_EVENT_ARGUMENTS, hw_buffer_text(&line));
}

void hw_note_arguments(struct hw_row_builder *builder, uint32_t thread,
		       const struct hw_observation *seen)
{
	HW_AUTO_FREE hw_texts words = {0};
	const char *end = seen->note->bytes + seen->note->event.count;
	for (const char *at = seen->note->bytes, *last; (last = memchr(at, 0, (size_t)(end - at)));
	     at = last + 1)
		hw_vec_push(&words, at);
	hw_vec_push(&words, NULL);
	builder->processes.at[builder->result->threads.at[thread].process].command.is_sent = true;
	if (words.at[0])
		store_arguments(builder, thread, seen->time, words.at, seen->note->a);
}

/** A title is one string. A program that only cuts its arguments up leaves the first alone. */
static void poll_command(struct hw_row_builder *builder, uint32_t id, uint64_t time)
{
	struct hw_known_process *process = &builder->processes.at[id];
	HW_AUTO_FREE hw_buffer bytes = {0};
	HW_AUTO_FREE hw_texts words = {0};
	builder->target->read_arguments(builder->result->processes.at[id].pid, &bytes, &words);
	while (words.count > 1 && !*words.at[words.count - 2])
		words.at[--words.count - 1] = NULL;
	if (!words.at[0] || hash_of(words.at[0]) == process->command.first_word)
		return;
	bool is_title = !words.at[1] && (process->command.first_word || strchr(words.at[0], ' '));
	if (is_title) {
		process->command.first_word = hash_of(words.at[0]);
		size_t size = strlen(words.at[0]);
		while (size && bytes.at[size - 1] == ' ')
			bytes.at[--size] = '\0';
		HW_AUTO_FREE char *title = hw_mask_values(words.at[0], &builder->secrets);
		store(builder, process->main_thread, time, HW_EVENT_TITLE, title);
	} else if (!process->command.is_sent) {
		store_arguments(builder, process->main_thread, time, words.at, false);
	}
}

void hw_poll_commands(struct hw_row_builder *builder, uint64_t time)
{
	size_t kept = 0, polls = 0;
	hw_vec_each(id, &builder->watched) {
		struct hw_known_process *process = &builder->processes.at[*id];
		struct hw_known_command *command = &process->command;
		if (!process->living || !builder->target->read_arguments) {
			command->gap_ns = 0;
			continue;
		}
		builder->watched.at[kept++] = *id;
		if (command->due_at > time || polls++ >= MOST_POLLS_AT_ONCE)
			continue;
		poll_command(builder, *id, time);
		command->gap_ns = HW_MIN(2 * command->gap_ns, LONGEST_GAP_NS);
		command->due_at = time + command->gap_ns;
	}
	builder->watched.count = kept;
}
