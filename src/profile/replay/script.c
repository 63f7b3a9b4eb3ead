#include "profile/replay/script.h"

void hw_script_destroy(struct hw_script *script)
{
	if (!script)
		return;
	hw_vec_deinit(&script->threads);
	free(script->action_of);
	free(script->work_ns);
	free(script->windows);
	hw_vec_deinit(&script->actions);
	hw_vec_deinit(&script->samples);
	hw_vec_deinit(&script->sample_order);
	hw_vec_each(lock, &script->locks)
		hw_vec_deinit(&lock->known_holds);
	hw_vec_deinit(&script->locks);
	hw_vec_deinit(&script->phases);
	hw_vec_deinit(&script->parts);
	hw_vec_deinit(&script->jobs);
	free(script);
}
