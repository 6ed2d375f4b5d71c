/** Locations as they may be shown. */

const URL_PARTS = /^(\s*[a-z][a-z\d+.-]*:\/\/)([^?#]*)(?:\?([^#]*))?/i;

/** Parameters that say what to send, not who is asking. Any other might carry a credential. */
const HARMLESS_PARAMETER = /^(?:format|output|page|per_page|limit|offset|sort|order|lang|year|raw|download|dl)$/i;

/** A path as written. A URL as written, less its userinfo, its fragment and any query value that might be a secret. */
export function displayName(location: string): string {
  const parts = URL_PARTS.exec(location);
  // In an S3 key, `?` and `#` are ordinary, unless parameters seem to follow.
  if (parts === null || /^s3:\/\/[\w.-]+\/(?!.*\?[^/]*=)/is.test(location)) return location;
  const [, scheme, rest, query = ''] = parts;
  // A password with a bare `/`, `?` or `#` spoils the URL, and then nothing shows where the userinfo ends.
  if (!URL.canParse(location) && location.includes('@')) return `${scheme}***`;
  const name = scheme + (/^file:/i.test(scheme) ? rest : rest.replace(/^\/*[^/]*@/, ''));
  return query === '' ? name : `${name}?${query.split('&').map(hideValue).join('&')}`;
}

function hideValue(parameter: string): string {
  const [name, ...values] = parameter.split('=');
  if (parameter === '' || (HARMLESS_PARAMETER.test(name) && values.length <= 1)) return parameter;
  // A token may stand alone, perhaps padded with `=`.
  return values.join('') === '' ? '***' : `${name}=***`;
}
