// Preloaded into each raced process: writes its peak resident memory, in kibibytes, to descriptor 3.
const { readFileSync, writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

function peakKibibytes() {
  // On Linux maxRSS starts from the size of the parent process.
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1];
}

if (isMainThread) process.on('exit', () => writeSync(3, String(peakKibibytes())));
