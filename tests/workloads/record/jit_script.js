// Spends its time in two functions, and prints their spans as truth.h does.
function scramble(count) {
  let x = 1;
  for (let i = 0; i < count; i++) x = (Math.imul(x, 31) + i) | 0;
  return x;
}

function accumulate(count) {
  let sum = 0;
  for (let i = 1; i < count; i++) sum += 1 / i;
  return sum;
}

function measure(work, seconds) {
  const now = () => Number(process.hrtime.bigint()) / 1e9;
  const cpu = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1e6;
  const [begin, cpuBefore] = [now(), cpu()];
  while (cpu() < cpuBefore + seconds) globalThis.result = work(5e6);
  return {name: work.name, tid: process.pid, begin, end: now(), cpu: cpu() - cpuBefore};
}

for (const span of [measure(scramble, 0.4), measure(accumulate, 0.25)])
  console.log(JSON.stringify(span));
