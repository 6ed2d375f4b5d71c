/** Writes catalog.schema.json from the catalog's definition. A test fails until this is run after a change. */
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { catalogSchema } from '../src/catalog/schema.ts';

const text = JSON.stringify(z.toJSONSchema(catalogSchema(z), { target: 'draft-7', reused: 'ref' }), null, 2);
writeFileSync(new URL('../catalog.schema.json', import.meta.url), `${text}\n`);
