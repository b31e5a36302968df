/** A national datum that lies tens or hundreds of metres from WGS 84. */
interface Datum {
  /** The EPSG code of its longitudes and latitudes. */
  readonly code: number;
  /** Its name in WKT. */
  readonly name: RegExp;
  /** Ranges of the EPSG codes of projections on it. */
  readonly projected: readonly (readonly [first: number, last: number])[];
  /** The EPSG registry's Helmert shift to WGS 84: metres, then arc-seconds and parts per million. */
  readonly shift: string;
  /** The central meridians for which the shift holds, where the datum reaches further. */
  readonly meridians?: readonly [west: number, east: number];
}

// biome-ignore format: one datum a line
const DATUMS: readonly Datum[] = [
  { code: 4277, name: /OSGB|Great_Britain_1936/i, projected: [[27700, 27700]], shift: "446.448,-125.157,542.06,0.15,0.247,0.842,-20.489" },
  { code: 4314, name: /Hauptdreiecksnetz|DHDN/i, projected: [[31466, 31469], [5676, 5680], [3068, 3068]], shift: "598.1,73.7,418.2,0.202,0.045,-2.455,6.7" },
  { code: 4289, name: /Amersfoort/i, projected: [[28991, 28992]], shift: "565.4171,50.3319,465.5524,-0.398957,0.343988,-1.8774,4.0725" },
  { code: 4150, name: /CH1903\+/i, projected: [[2056, 2056]], shift: "674.374,15.056,405.346" },
  { code: 4149, name: /CH1903/i, projected: [[21781, 21782]], shift: "674.374,15.056,405.346" },
  { code: 4312, name: /MGI$|Militar.Geographische/i, projected: [[31254, 31259], [31284, 31287]], shift: "577.326,90.129,463.919,5.137,1.474,5.297,2.4232" },
  { code: 4313, name: /Belge_1972/i, projected: [[31370, 31370]], shift: "-106.8686,52.2978,-103.7239,0.3366,-0.457,1.8422,-1.2747" },
  { code: 4299, name: /TM65/i, projected: [[29902, 29902]], shift: "482.5,-130.6,564.6,-1.042,-0.214,-0.631,8.15" },
  { code: 4300, name: /TM75|Datum_of_1965/i, projected: [[29903, 29903]], shift: "482.5,-130.6,564.6,-1.042,-0.214,-0.631,8.15" },
  { code: 4265, name: /Monte_Mario$/i, projected: [[3003, 3004]], shift: "-104.1,-49.1,-9.9,0.971,-2.917,0.714,-11.68" },
  { code: 4275, name: /NTF|Nouvelle_Triangulation/i, projected: [[27561, 27564], [27571, 27574]], shift: "-168,-60,320" },
  { code: 4121, name: /GGRS_1987|Greek_Geodetic/i, projected: [[2100, 2100]], shift: "-199.87,74.79,246.62" },
  { code: 4237, name: /Hungarian_(Datum_)?1972/i, projected: [[23700, 23700]], shift: "52.17,-71.82,-14.9" },
  { code: 4230, name: /European_(Datum_)?1950$/i, projected: [[23028, 23038]], shift: "-87,-98,-121" },
  { code: 4284, name: /Pulkovo_1942$/i, projected: [[28404, 28432]], shift: "23.57,-140.95,-79.8,0,0.35,0.79,-0.22" },
  { code: 4267, name: /North_American_(Datum_)?1927$/i, projected: [[26701, 26722], [26729, 26799], [32001, 32058]], shift: "-8,160,176", meridians: [-125, -67] },
  { code: 4618, name: /South_American_(Datum_)?1969$/i, projected: [[29168, 29172], [29187, 29195], [29101, 29101]], shift: "-67.35,3.88,-38.22" },
  { code: 4301, name: /Tokyo$/i, projected: [[3092, 3096], [30161, 30179]], shift: "-146.414,507.337,680.507" },
  { code: 4202, name: /Australian_(Geodetic_Datum_)?1966/i, projected: [[20249, 20258]], shift: "-117.808,-51.536,137.784,0.303,0.446,0.234,-0.29" },
  { code: 4272, name: /New_Zealand_(Geodetic_Datum_)?1949/i, projected: [[27200, 27232]], shift: "59.47,-5.04,187.44,0.47,-0.1,1.024,-4.5993" },
  { code: 4210, name: /Arc_1960/i, projected: [[21035, 21037], [21095, 21097]], shift: "-160,-6,-302" },
  { code: 4141, name: /Israel(_1993)?$|IG05/i, projected: [[2039, 2039], [6984, 6984], [6991, 6991]], shift: "-48,55,52" },
  { code: 4756, name: /Vietnam_2000/i, projected: [[3405, 3406], [5896, 5899], [9205, 9218]], shift: "-191.904,-39.303,-111.45,0.00929,-0.01975,0.00427,0.2529" },
];

/** Whether the shift in a definition is one of those above. Libraries supply others, which are often another region's. */
export function hasCheckedShift(definition: string): boolean {
  return DATUMS.some(({ shift }) => definition.includes(shift));
}

function holdsFor({ meridians }: Datum, definition: string): boolean {
  const meridian = /(?:lon_0=|"(?:Central_Meridian|Longitude_Of_Center)",\s*)(-?[\d.]+)/i.exec(definition)?.[1];
  return !meridians || !meridian || (meridians[0] <= Number(meridian) && Number(meridian) <= meridians[1]);
}

/** Gives a PROJ string or WKT its shift to WGS 84, which most leave out. `epsg` may be NaN. */
export function withDatumShift(definition: string, epsg: number): string {
  if (definition.includes("TOWGS84[")) return definition;
  const named = /DATUM\["([^"]*)"/.exec(definition)?.[1]?.replaceAll(" ", "_") ?? "";
  const datum = DATUMS.find(
    ({ code, name, projected }) =>
      code === epsg || name.test(named) || projected.some(([first, last]) => first <= epsg && epsg <= last),
  );
  if (!datum || !holdsFor(datum, definition)) return definition;
  if (definition.startsWith("+")) return `${definition.replace(/\+towgs84=\S+/, "")} +towgs84=${datum.shift}`;
  return definition.replace(/SPHEROID\[[^[\]]*(\[[^\]]*\])?\]/, `$&,TOWGS84[${datum.shift}]`);
}
