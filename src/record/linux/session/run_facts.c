#include "record/linux/session/run_facts.h"

#include "base/clock.h"
#include "record/common/options_facts.h"
#include "record/linux/proc.h"
#include "record/linux/session/itt_hints.h"

#include <signal.h>
#include <sys/utsname.h>
#include <unistd.h>

static void note_options(struct hw_result *result, const struct hw_record_options *options)
{
	HW_AUTO_FREE hw_buffer bytes = {0};
	HW_AUTO_FREE hw_texts words = {0};
	if (options->pid)
		hw_proc_read_strings(options->pid, "cmdline", &bytes, &words);
	// A program that sets its own title pads it with NULs.
	for (; words.count > 1 && !*words.at[words.count - 2]; words.count--)
		words.at[words.count - 2] = NULL;
	hw_note_options(result, options, options->pid ? (char *const *)words.at : options->command,
			environ);
}

static void note_rank(struct hw_result *result, const struct hw_own_rank *rank)
{
	hw_result_set_text(result, HW_FACT_RANK, rank->job);
	hw_vec_last(&result->facts)->number = rank->number;
	hw_result_set_number(result, HW_FACT_JOB_SIZE, rank->size);
}

/** Blocked, the signal still ends a stop, and then stays pending. */
void hw_start_noting_stops(void)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGCONT);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static bool was_stopped(void)
{
	sigset_t pending;
	return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

void hw_note_start(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	const struct hw_record_options *options = recording->options;
	struct utsname host = {0};
	uname(&host);
	note_options(result, options);
	hw_result_set_text(result, HW_FACT_HOST, host.nodename);
	hw_result_set_text(result, HW_FACT_SYSTEM, "linux");
	// What is not a rank's own work is mostly other ranks', so it is not worth their looking.
	hw_cpu_watch_init(&recording->collector.cpus, options->pid,
			  recording->rank->number == HW_NONE);
	hw_cpu_watch_note(&recording->collector.cpus, result);
	if (recording->rank->number != HW_NONE)
		note_rank(result, recording->rank);
	hw_result_set_number(result, HW_FACT_CONTROL_KEY, recording->collector.reader->name);
	if (recording->why_no_runtime)
		hw_note_no_runtime(result, recording->why_no_runtime);
	recording->stolen_before_ns = hw_proc_stolen_ns();
}

/** Names the processes that run on, and returns the CPU time that they have used. */
static uint64_t note_survivors(struct hw_recording *recording)
{
	enum { MAX_NAMED = 8 };
	HW_AUTO_FREE hw_ids pids = {0};
	hw_watch_processes(&recording->collector.watch, &pids);
	HW_AUTO_FREE hw_buffer names = {0};
	uint64_t cpu_ns = 0;
	size_t count = 0;
	hw_vec_each(pid, &pids) {
		struct hw_proc_status status;
		if (!hw_proc_status(*pid, &status))
			continue;
		cpu_ns += status.cpu_ns;
		if (++count <= MAX_NAMED)
			hw_buffer_printf(&names, "%s%s (%u)", count > 1 ? ", " : "", status.name,
					 *pid);
	}
	if (count > MAX_NAMED)
		hw_buffer_printf(&names, " and %zu more", count - MAX_NAMED);
	if (count)
		hw_result_warn(&recording->result,
			       "Still running when the recording ended, and left to run on: %s.",
			       hw_buffer_text(&names));
	return cpu_ns;
}

static void note_commands_end(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	int status = recording->collector.wait_status;
	hw_result_set_number(result, HW_FACT_EXIT_STATUS, (uint64_t)hw_exit_status_of(status));
	hw_result_set_number(result, HW_FACT_EXIT_SIGNAL,
			     WIFSIGNALED(status) ? (uint64_t)WTERMSIG(status) : 0);
	hw_add_itt_hints(&recording->builder);
}

static void note_what_was_hidden(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	if (!result->threads.count) {
		const char *why = recording->options->pid
					  ? NULL
					  : hw_why_hidden_program(recording->options->command[0]);
		if (why)
			hw_result_warn(result,
				       "Nothing was recorded: the program %s, and the kernel lets "
				       "no one profile that.",
				       why);
		else
			hw_result_warn(result,
				       "Nothing was recorded: the kernel showed no thread.");
	}
	if (recording->attachment.out_of_reach)
		hw_result_warn(result,
			       "%u of the process's descendants had to be left out, such as one "
			       "that %s. Run hotwait as root to have them.",
			       recording->attachment.out_of_reach,
			       recording->attachment.why_out_of_reach);
	const struct hw_obstacle *refusal = &recording->collector.watch.refusal;
	if (*refusal->why)
		hw_result_warn(result,
			       "The kernel would not show where some threads were blocked (%s), so "
			       "their waits are under [short waits] or [unrecorded].%s%s%s",
			       refusal->why, *refusal->cure ? " To see them: `" : "", refusal->cure,
			       *refusal->cure ? "`" : "");
	hw_result_set_number(result, HW_FACT_HINDRANCES,
			     (was_stopped() ? HW_WAS_STOPPED : 0U) |
				     (*refusal->why ? HW_WAS_REFUSED_LOOKS : 0U));
}

void hw_note_end(struct hw_recording *recording)
{
	struct hw_result *result = &recording->result;
	const struct hw_collector *collector = &recording->collector;
	hw_result_set_number(result, HW_FACT_RECORDED_UNTIL,
			     hw_row_builder_time(&recording->builder, collector->ended_at));
	hw_cpu_watch_note(&collector->cpus, result);
	if (collector->command_ended_at)
		note_commands_end(recording);
	if (collector->ended_at == collector->control.stop_at) {
		hw_result_set_number(result, HW_FACT_STOPPED, !recording->attachment.has_exited);
		if (collector->control.is_full)
			hw_result_warn(result, "The result reached its limit of size, which ended "
					       "the recording.");
	} else {
		hw_result_set_number(result, HW_FACT_STOLEN,
				     hw_proc_stolen_ns() - recording->stolen_before_ns);
		hw_result_set_number(result, HW_FACT_CPU_TOTAL,
				     recording->builder.reaped_cpu_ns + note_survivors(recording));
	}
	note_what_was_hidden(recording);
	hw_census_note_end(&collector->census, recording->engine.is_timer, result);
	hw_engine_note_end(&recording->engine, collector->reader->channel,
			   recording->builder.python.has_met_python, result);
	hw_result_set_number(result, HW_FACT_LOST_NOTES, collector->reader->channel->lost);
}
