/* Nearly all the time goes to a jump through a table, to a case that the one above falls into. */
static volatile long rare, usual, others[4];

__attribute__((noinline)) static void dispatch(int kind)
{
	switch (kind) {
	case 0:
		others[0]++;
		break;
	case 1:
		rare++; /* at: never */
		__attribute__((fallthrough));
	case 2:
		usual++; /* at: often */
		break;
	case 3:
		others[1] += 3;
		break;
	case 4:
		others[2] ^= 5;
		break;
	case 5:
		others[3]--;
		break;
	default:
		break;
	}
}

int main(void)
{
	// The processor cannot foresee these, so the jump is slow and samples land just after it.
	static const int kinds[] = {2, 3, 2, 4, 2, 5, 2, 0};
	unsigned long state = 1;
	for (long i = 0; i < 30000000; i++) {
		state = state * 6364136223846793005U + 1;
		dispatch(kinds[state >> 61]);
	}
	return 0;
}
