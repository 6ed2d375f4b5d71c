/** Preloaded into the command, so that it treats standard input and output as a terminal without colour. */
import { WriteStream } from 'node:tty';

const { clearLine, cursorTo } = WriteStream.prototype;
Object.assign(process.stdin, { isTTY: true, setRawMode() {} });
Object.assign(process.stdout, { isTTY: true, columns: 100, rows: 30, hasColors: () => false, clearLine, cursorTo });
