import { EddylineError, SqlState } from '../../data/errors.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import { RewrittenXml } from '../../formats/xml/document.ts';
import { declaredEncoding, HEAD_BYTES, showsEncoding } from '../../formats/xml/encoding.ts';
import { MAX_LENGTH } from '../../formats/xml/faults.ts';
import { Outline } from '../../formats/xml/outline.ts';
import { XmlParser } from '../../formats/xml/parser.ts';
import { XmlPath } from '../../formats/xml/path.ts';
import { Rewriter } from '../../formats/xml/rewriter.ts';
import { fileChanged } from '../../io/input.ts';
import type { Resource } from '../../io/resource.ts';
import { Spool } from '../../io/spool.ts';
import { blame, blamed } from '../blame.ts';
import { headOf } from '../xscan/head.ts';
import { PathRelation } from '../xscan/path-relation.ts';
import { PathSchema } from '../xscan/schema.ts';
import { XmlFeeder } from '../xscan/xml-feeder.ts';
import type { ReadContext, Reader } from './reader.ts';

/** Small, since parsing is what a LIMIT would waste. */
const READ_AHEAD_BYTES = 64 << 10;
/** How long a slow source has, after its first list, to show a larger one. */
const GUESS_MS = 30;
/** Matches nothing in a document whose root has no children. */
const ROOT_CHILDREN = '/*/*';

export const read: Reader<'xml'> = async (file, options, context) => {
  const given = options.path === undefined ? undefined : new XmlPath(options.path);
  const resource = await file.stream();
  const { input, plainFile, contentType } = resource;
  const head = await headOf(input, HEAD_BYTES, showsEncoding, context.signal);
  // Where the user names the encoding, the stream is UTF-8 already.
  const encoding = options.encoding === undefined ? declaredEncoding(head, contentType) : 'utf-8';
  const guess = given === undefined ? await guessPath(resource, encoding, context) : undefined;

  const rewriter = new Rewriter(given ?? new XmlPath(guess?.path ?? ROOT_CHILDREN));
  const feeder = new XmlFeeder(input, encoding, rewriter.parser, context);
  async function* rewritten(): AsyncGenerator<Uint8Array> {
    try {
      while (!feeder.done) {
        try {
          await feeder.next();
        } finally {
          // The rows before a fault are sound.
          yield encodeUtf8(rewriter.take());
        }
      }
      if (guess?.provisional) confirm(guess.path, rewriter.outline.listPath);
      rewriter.end();
      checkMatch(rewriter, context);
    } catch (error) {
      throw plainFile?.changed() === true ? blame(fileChanged(), context.name) : blamed(error, context.name);
    }
    yield encodeUtf8(rewriter.take());
  }

  const json: Resource = {
    ...resource,
    input: new Spool(rewritten(), context, READ_AHEAD_BYTES),
    get transfer() {
      return plainFile === undefined ? resource.transfer : { ...resource.transfer, bytes: feeder.offset };
    },
  };
  const schema = new PathSchema(new RewrittenXml(given !== undefined), options.columns, context.timeZone);
  return PathRelation.open(json, 0, schema, context);
};

/** Where the rows are, by the document's beginning. It is `provisional` if that was not all of it. */
async function guessPath(
  { input, local }: Resource,
  encoding: string,
  context: ReadContext,
): Promise<{ path: string; provisional: boolean }> {
  const { clock } = context.host;
  const outline = new Outline();
  const parser: XmlParser = new XmlParser({
    open: (name, attributes) => {
      outline.open(name, attributes, parser.position);
      if (outline.rootName?.toLowerCase() === 'html') throw webPage();
    },
    text: (text) => outline.text(text),
    close: () => outline.close(parser.position),
  });
  const feeder = new XmlFeeder(input, encoding, parser, context);
  while (!feeder.done && outline.listPath === undefined && feeder.offset < MAX_LENGTH) await feeder.next();
  const deadline = local ? Infinity : clock.now() + GUESS_MS;
  while (!feeder.done && outline.feedPath === undefined && feeder.offset < context.sizes.sampleBytes)
    if (!(await feeder.next(Math.max(0, deadline - clock.now())))) break;
  const path = outline.listPath ?? outline.recordPath;
  if (path !== undefined) context.siblings?.agree(outline.rootName as string, path, context.name);
  return { path: path ?? ROOT_CHILDREN, provisional: !feeder.done };
}

/** Among several documents, one that lacks only the path's last step has an empty list, if another has rows there. */
function checkMatch(rewriter: Rewriter, { siblings, name }: ReadContext): void {
  const root = rewriter.outline.rootName as string;
  if (rewriter.rows > 0) siblings?.matched(root);
  const mismatch = rewriter.mismatch();
  if (mismatch === undefined) return;
  if (siblings === undefined || !rewriter.reachedParent) throw mismatch;
  siblings.missed(root, blame(mismatch, name));
}

/** The rows are what the whole document says that they are, or else the query fails. */
function confirm(guessed: string, found = guessed): void {
  if (found === guessed) return;
  const message = `the document begins with a list at ${guessed}, but goes on to a larger one at ${found}`;
  throw new EddylineError(SqlState.badFileFormat, message, {
    hint: `Say which is wanted, as in read_xml(..., path => '${found}').`,
  });
}

/** A login or error page would pass for a document of some sort. */
function webPage(): EddylineError {
  return new EddylineError(SqlState.badFileFormat, 'this is an HTML page, not XML', {
    hint: 'Check that the link needs no login. To read XHTML, give a path.',
  });
}
