#include "profile/replay/simulation.h"

#include "profile/replay/heap.h"

#include <math.h>

/** What is left of the thread's present cue. */
enum stage { WORK, ACTION, PASSING };

struct actor {
	uint32_t cue;
	uint32_t awaiting; ///< The action whose source it waits for, or HW_NONE.
	uint32_t ticket;   ///< Of its alarm. Any other of its entries in `alarms` is void.
	enum stage stage;
	bool is_stuck; ///< It waits with no alarm.
	bool is_done;  ///< It has been through its script, though it may be repeating it.
	double alarm, paced_at, started_at;
	float timeout_at; ///< The `recorded_at` of the timeout that it is in, or 0.
	float hurried_to; ///< Another thread awaits what it did after this time of the recording.
};

struct lock {
	double free_at;
	uint32_t last_user; ///< Plus one.
};

struct machine {
	const struct hw_script *script;
	const struct hw_lengths *lengths;
	double cores;
	enum hw_outlook outlook;
	double now;
	double served; ///< The CPU time that a thread would have had if it had always wanted one.
	struct actor *actors;
	struct lock *locks;
	hw_heap running, alarms; ///< By `served`, and by `now`.
	/** By cue: PASSED, or a list of the actions that await it. Each is an action plus one. */
	uint32_t *listeners;
	uint32_t *next_listener; ///< By action.
	size_t needed, unfinished, stuck;
	bool has_timeouts; ///< So far, of those that can be cut short.
};

#define PASSED UINT32_MAX

static bool has_passed(const struct machine *machine, uint32_t cue)
{
	return cue != HW_NONE && machine->listeners[cue] == PASSED;
}

static void set_alarm(struct machine *machine, uint32_t thread, double time)
{
	struct actor *actor = &machine->actors[thread];
	machine->stuck -= actor->is_stuck;
	actor->is_stuck = false;
	actor->alarm = time;
	hw_heap_push(&machine->alarms, (struct hw_due){time, thread, ++actor->ticket});
}

/** On one core there is no other to rouse. */
static double wake_ns(const struct machine *machine, double ns)
{
	return machine->cores > 1 ? ns : 0;
}

static void pass(struct machine *machine, uint32_t cue)
{
	uint32_t listener = machine->listeners[cue];
	machine->listeners[cue] = PASSED;
	for (; listener && listener != PASSED; listener = machine->next_listener[listener - 1]) {
		const struct hw_action *action = &machine->script->actions.at[listener - 1];
		const struct actor *actor = &machine->actors[action->thread];
		double time = machine->now +
			      (action->kind == HW_DELAY ? 0 : wake_ns(machine, action->wake_ns));
		if (actor->awaiting == listener - 1 && (actor->is_stuck || time < actor->alarm))
			set_alarm(machine, action->thread, time);
	}
}

static uint32_t awaited_thread(const struct machine *machine, const struct actor *actor)
{
	uint32_t source = machine->script->actions.at[actor->awaiting].source;
	return (uint32_t)hw_vec_rank(&machine->script->threads, first_cue, source) - 1;
}

/**
 * A thread that is ahead of its recording may await a service thread which is still in an earlier
 * timeout. It never waited for that one: it would have woken the service, or not have been stopped
 * by it yet. So such timeouts end at once, also in the threads that the service awaits.
 */
static void hurry(struct machine *machine, const struct actor *actor, float time)
{
	time = fmaxf(time, actor->hurried_to);
	while (actor->is_stuck) {
		uint32_t thread = awaited_thread(machine, actor);
		struct actor *awaited = &machine->actors[thread];
		if (awaited->hurried_to >= time)
			return;
		awaited->hurried_to = time;
		if (awaited->timeout_at > 0 && awaited->timeout_at <= time)
			set_alarm(machine, thread, machine->now);
		actor = awaited;
	}
}

/** Until the action's source is passed, or `limit_ns` is up. Returns whether the thread must wait.
 */
static bool await(struct machine *machine, uint32_t id, double limit_ns)
{
	const struct hw_action *action = &machine->script->actions.at[id];
	struct actor *actor = &machine->actors[action->thread];
	if (has_passed(machine, action->source))
		return false;
	if (action->source != HW_NONE) {
		actor->awaiting = id;
		machine->next_listener[id] = machine->listeners[action->source];
		machine->listeners[action->source] = id + 1;
	}
	if (isfinite(limit_ns))
		set_alarm(machine, action->thread, machine->now + limit_ns);
	else
		machine->stuck += actor->is_stuck = true;
	if (machine->has_timeouts && machine->outlook != HW_WORST)
		hurry(machine, actor, action->recorded_at);
	return true;
}

/**
 * A hold books the lock's next free time, so no order of holds can end in a deadlock. Many brief
 * holds book theirs at once, and hold the thread up only when the lock falls behind.
 */
static bool hold(struct machine *machine, const struct hw_action *action, double ns)
{
	static const double handover[] = {[HW_BEST] = 0, [HW_LIKELY] = 0.5, [HW_WORST] = 1};
	struct lock *lock = &machine->locks[action->subject];
	double start = lock->free_at - action->span_ns;
	bool waits = start > machine->now &&
		     (action->span_ns > 0 || lock->last_user != action->thread + 1);
	if (waits && action->until != HW_NONE)
		lock->free_at = start +=
			handover[machine->outlook] * wake_ns(machine, machine->script->wake_ns);
	lock->free_at = fmax(lock->free_at, machine->now) + ns;
	lock->last_user = action->thread + 1;
	if (waits)
		set_alarm(machine, action->thread, start);
	return waits;
}

/** Returns whether the thread must wait. One that repeats its script only works and sleeps. */
static bool act(struct machine *machine, struct actor *actor, uint32_t id)
{
	const struct hw_action *action = &machine->script->actions.at[id];
	double ns = machine->lengths->action_ns[id];
	if (ns < 0 || (actor->is_done && action->kind != HW_DELAY))
		return false;
	if (action->kind == HW_HOLD)
		return hold(machine, action, ns);
	if (action->kind != HW_DELAY)
		return await(machine, id,
			     action->kind == HW_AWAIT || machine->outlook == HW_WORST
				     ? INFINITY
				     : ns + wake_ns(machine, action->wake_ns));
	if (action->recorded_at > 0 && !actor->is_done) {
		machine->has_timeouts = true;
		actor->timeout_at = action->recorded_at;
		if (action->recorded_at <= actor->hurried_to)
			return false;
	}
	if (action->paced_in & 1 << machine->outlook)
		ns = fmax(actor->paced_at + action->span_ns - machine->now, 0);
	if (action->subject != HW_NONE &&
	    machine->script->profile->waits.at[action->subject].ender == HW_ENDER_TIMER)
		actor->paced_at = machine->now + ns;
	if (!actor->is_done)
		return await(machine, id, ns);
	set_alarm(machine, action->thread, machine->now + ns);
	return true;
}

static void skip_to(struct machine *machine, struct actor *actor, uint32_t cue)
{
	for (; actor->cue < cue; actor->cue++)
		pass(machine, actor->cue);
}

/** Returns whether the thread starts over. */
static bool finish(struct machine *machine, uint32_t thread, bool is_stopped)
{
	const struct hw_script_thread *part = &machine->script->threads.at[thread];
	struct actor *actor = &machine->actors[thread];
	skip_to(machine, actor, part->last_cue + 1);
	machine->needed -= part->is_needed;
	machine->unfinished -= !actor->is_done;
	actor->is_done = true;
	// A change may have left it next to nothing to repeat.
	double least_ns = (double)machine->script->profile->elapsed_ns / 100;
	if (is_stopped || !part->repeats || machine->now - actor->started_at < least_ns)
		return false;
	actor->started_at = machine->now;
	actor->cue = part->first_cue + 1;
	return true;
}

/** Whether the action is one of a series of timeouts, which another thread has ended by now. */
static bool is_cut_short(const struct machine *machine, const struct actor *actor, uint32_t id)
{
	const struct hw_action *action = &machine->script->actions.at[id];
	return action->kind == HW_DELAY && !actor->is_done && has_passed(machine, action->source) &&
	       action->until > actor->cue;
}

/** Takes the thread on until it needs time. */
static void advance(struct machine *machine, uint32_t thread)
{
	const struct hw_script *script = machine->script;
	const struct hw_script_thread *part = &script->threads.at[thread];
	struct actor *actor = &machine->actors[thread];
	actor->awaiting = HW_NONE;
	for (;;) {
		actor->timeout_at = 0;
		if (actor->stage == WORK) {
			bool is_stopped = has_passed(machine, part->stopped_by) &&
					  (machine->outlook != HW_WORST || actor->is_done);
			if ((is_stopped || actor->cue > part->last_cue) &&
			    !finish(machine, thread, is_stopped))
				return;
			actor->stage = ACTION;
			double ns = machine->lengths->work_ns[actor->cue];
			if (ns > 0) {
				hw_heap_push(&machine->running,
					     (struct hw_due){machine->served + ns, .id = thread});
				return;
			}
		}
		uint32_t id = script->action_of[actor->cue];
		if (actor->stage == ACTION) {
			actor->stage = PASSING;
			if (id != HW_NONE && act(machine, actor, id))
				return;
		}
		bool ends_series = id != HW_NONE && is_cut_short(machine, actor, id);
		skip_to(machine, actor,
			ends_series ? script->actions.at[id].until : actor->cue + 1);
		actor->stage = ends_series ? ACTION : WORK;
	}
}

/** Estimated times can make threads seem to await each other. Any one of them is then let go. */
static void break_deadlock(struct machine *machine)
{
	uint32_t chosen = 0;
	while (!machine->actors[chosen].is_stuck)
		chosen++;
	// Whoever is awaited is stuck too, so this many steps lead into the circle.
	for (size_t step = 0; step < machine->stuck; step++)
		chosen = awaited_thread(machine, &machine->actors[chosen]);
	set_alarm(machine, chosen, machine->now);
}

/** Moves time on to whatever happens next. */
static void step(struct machine *machine)
{
	double speed = fmin(machine->cores / (double)HW_MAX(machine->running.count, 1), 1);
	double done_at =
		machine->running.count
			? machine->now + (machine->running.at->time - machine->served) / speed
			: INFINITY;
	if (machine->alarms.count && machine->alarms.at->time <= done_at) {
		struct hw_due alarm = hw_heap_pop(&machine->alarms);
		struct actor *actor = &machine->actors[alarm.id];
		if (alarm.ticket != actor->ticket)
			return;
		actor->ticket++;
		machine->served += (alarm.time - machine->now) * speed;
		machine->now = alarm.time;
		advance(machine, alarm.id);
		return;
	}
	struct hw_due done = hw_heap_pop(&machine->running);
	machine->served = done.time;
	machine->now = done_at;
	advance(machine, done.id);
}

double hw_simulate(const struct hw_script *script, const struct hw_lengths *lengths, double cores,
		   enum hw_outlook outlook)
{
	HW_AUTO_FREE struct actor *actors = hw_new_array(struct actor, script->threads.count);
	HW_AUTO_FREE struct lock *locks = hw_new_array(struct lock, script->locks.count);
	HW_AUTO_FREE uint32_t *listeners = hw_new_array(uint32_t, script->cue_count);
	HW_AUTO_FREE uint32_t *next_listener = hw_new_array(uint32_t, script->actions.count);
	struct machine machine = {script,
				  lengths,
				  cores,
				  outlook,
				  .actors = actors,
				  .locks = locks,
				  .listeners = listeners,
				  .next_listener = next_listener,
				  .unfinished = script->threads.count};
	for (uint32_t thread = 0; thread < script->threads.count; thread++) {
		actors[thread].cue = script->threads.at[thread].first_cue;
		machine.needed += script->threads.at[thread].is_needed;
	}
	for (uint32_t thread = 0; thread < script->threads.count; thread++)
		advance(&machine, thread);
	while (machine.needed) {
		if (machine.stuck == machine.unfinished)
			break_deadlock(&machine);
		step(&machine);
	}
	hw_vec_deinit(&machine.running);
	hw_vec_deinit(&machine.alarms);
	return machine.now;
}
