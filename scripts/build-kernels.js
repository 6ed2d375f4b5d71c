/** Compiles the AssemblyScript kernels into a TypeScript module, so that loading them needs no file access. */
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';

const kernels = new URL('../src/formats/kernels/', import.meta.url);

/** In pages of 64 kB. Untouched pages cost nothing, and ordinary chunks then never make the memory grow. */
const INITIAL_MEMORY = 512;

export async function buildKernels() {
  let wasm;
  const { error } = await asc.main(
    [
      fileURLToPath(new URL('assembly/index.ts', kernels)),
      ...'--outFile kernels.wasm -O3 --enable simd --runtime stub --noAssert --use abort='.split(' '),
      '--initialMemory',
      String(INITIAL_MEMORY),
    ],
    { stderr: process.stderr, writeFile: (_name, contents) => void (wasm = contents) },
  );
  if (error) throw error;
  const source = `export const WASM_BASE64: string = '${Buffer.from(wasm).toString('base64')}';\n`;
  await writeFile(new URL('wasm.generated.ts', kernels), source);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildKernels();
