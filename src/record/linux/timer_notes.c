#include "record/linux/timer_notes.h"

#include "record/linux/x86_64/registers.h"

void hw_timer_take_reading(const struct hw_observation *seen, enum hw_reading_kind kind,
			   struct hw_batch *batch)
{
	const struct hw_wire_totals *totals = (const void *)seen->note->bytes;
	hw_vec_push(
		&batch->seen,
		(struct hw_observation){.time = seen->time,
					.kind = HW_SAW_READING,
					.pid = seen->pid,
					.tid = seen->tid,
					.reading = {.cpu_ns = totals->cpu_ns,
						    .runs = totals->waits + totals->preemptions + 1,
						    .waits = totals->waits,
						    .kind = kind}});
}

void hw_timer_take_sample(const struct hw_observation *seen, bool with_reading,
			  struct hw_batch *batch)
{
	const struct hw_wire_note *note = seen->note;
	const struct hw_wire_sample *sample = (const void *)note->bytes;
	if (note->event.count < sizeof(*sample))
		return;
	struct hw_regs regs;
	hw_regs_from_context(sample->regs, &regs);
	struct hw_observation taken = *seen;
	taken.kind = HW_SAW_TIMER_SAMPLE;
	taken.cpu = (uint16_t)sample->cpu;
	taken.capture =
		hw_batch_capture(batch, &regs, sample->stack, note->event.count - sizeof(*sample));
	taken.in_kernel = sample->in_kernel;
	taken.period_ns = (uint32_t)HW_MIN(HW_MAX(note->a, 1), UINT32_MAX);
	hw_vec_push(&batch->seen, taken);
	if (with_reading)
		hw_timer_take_reading(seen, HW_READ_RUNNING, batch);
}
