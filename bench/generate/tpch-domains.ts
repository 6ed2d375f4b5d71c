/** The values that TPC-H's text columns take, and that its queries name. */

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Every phrase made of one word from each list. */
function phrases(...lists: string[]): string[] {
  return lists.map(words).reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => `${start} ${end}`)));
}

export const regions = ['AFRICA', 'AMERICA', 'ASIA', 'EUROPE', 'MIDDLE EAST'];

/** Each nation's region, in the order of the nations' keys. */
// prettier-ignore
export const nations = Object.entries({
  ALGERIA: 0, ARGENTINA: 1, BRAZIL: 1, CANADA: 1, EGYPT: 4, ETHIOPIA: 0, FRANCE: 3, GERMANY: 3, INDIA: 2, INDONESIA: 2,
  IRAN: 4, IRAQ: 4, JAPAN: 2, JORDAN: 4, KENYA: 0, MOROCCO: 0, MOZAMBIQUE: 0, PERU: 1, CHINA: 2, ROMANIA: 3,
  'SAUDI ARABIA': 4, VIETNAM: 2, RUSSIA: 3, 'UNITED KINGDOM': 3, 'UNITED STATES': 1,
});

export const segments = words('AUTOMOBILE BUILDING FURNITURE HOUSEHOLD MACHINERY');
export const priorities = ['1-URGENT', '2-HIGH', '3-MEDIUM', '4-NOT SPECIFIED', '5-LOW'];
export const instructions = ['COLLECT COD', 'DELIVER IN PERSON', 'NONE', 'TAKE BACK RETURN'];
export const shipModes = ['AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK'];
export const containers = phrases('JUMBO LG MED SM WRAP', 'BAG BOX CAN CASE DRUM JAR PACK PKG');

export const partTypes = phrases(
  'ECONOMY LARGE MEDIUM PROMO SMALL STANDARD',
  'ANODIZED BRUSHED BURNISHED PLATED POLISHED',
  'BRASS COPPER NICKEL STEEL TIN',
);

/** There are 92, as in the specification, which sets how many parts Q9 (green) and Q20 (forest) select. */
export const colours = words(`
  amber amethyst apricot ash auburn avocado berry birch black blond blue brick bronze brown buff burgundy butter camel
  canary caramel carmine cedar celadon cerise cerulean charcoal cherry chestnut cinnamon citron claret cobalt cocoa
  coffee crimson damson denim ebony emerald fawn fern flame flax forest fuchsia garnet ginger gold granite graphite green
  grey hazel heather honey indigo jade jasmine jet lilac mahogany mango marigold mauve moss mulberry mustard oatmeal
  ochre onyx opal pearl pewter pine pistachio pumpkin raspberry red ruby russet saffron sage sapphire scarlet sepia
  silver tangerine teal umber vermilion white yellow
`);
