// The smallest files of some formats, with counts that need not be true.

const int32 = (...values) => Buffer.from(Int32Array.from(values).buffer);
const float64 = (...values) => Buffer.from(Float64Array.from(values).buffer);
const bigEndian = (...values) => int32(...values).swap32();

/** A TIFF of bytes with a single strip or tile. */
export function tiffOf({ width, height, tile = 0, compression = 1, block = Buffer.alloc(4) }) {
  const blocks = tile
    ? { 322: tile, 323: tile, 324: 8, 325: block.length }
    : { 273: 8, 278: height, 279: block.length };
  const tags = Object.entries({ 256: width, 257: height, 258: 8, 259: compression, 262: 1, ...blocks });
  const LONG = 4 << 16;
  const entries = tags.map(([tag, value]) => int32(Number(tag) | LONG, 1, value));
  return Buffer.concat([
    Buffer.from("II*\0"),
    int32(8 + block.length),
    block,
    Buffer.of(tags.length, 0),
    ...entries,
    int32(0),
  ]);
}

/** A .shp file of one polygon. */
export function shapefileOf(ring, count = ring.length) {
  const shape = Buffer.concat([int32(5), float64(0, 0, 0, 0), int32(1, count, 0), float64(...ring.flat())]);
  const header = [bigEndian(9994, 0, 0, 0, 0, 0, (108 + shape.length) / 2), int32(1000, 5), Buffer.alloc(64)];
  return Buffer.concat([...header, bigEndian(1, shape.length / 2), shape]);
}

/** A GeoPackage of one multipolygon in longitude and latitude. */
export async function geoPackageOf(ring, count = ring.length) {
  const { Database } = await (await import("sql.js")).default();
  const database = new Database();
  const start = [Buffer.from("GP\0\x01"), int32(4326), Buffer.of(1), int32(6, 1), Buffer.of(1), int32(3, 1, count)];
  database.run(`PRAGMA page_size = 512;
    CREATE TABLE gpkg_spatial_ref_sys (srs_id, organization, organization_coordsys_id, definition);
    INSERT INTO gpkg_spatial_ref_sys VALUES (4326, 'EPSG', 4326, '');
    CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id);
    INSERT INTO gpkg_geometry_columns VALUES ('zones', 'geom', 4326);
    CREATE TABLE zones (name, geom)`);
  database.run("INSERT INTO zones VALUES ('a', ?)", [Buffer.concat([...start, float64(...ring.flat())])]);
  return Buffer.from(database.export());
}

const ring = (west, south, east, north) =>
  `<LinearRing><coordinates>\n ${west},${south},0 ${east}, ${south}, 0\n\t${east},${north} ${west},${north} ${west},${south}\n</coordinates></LinearRing>`;
const polygon = (outline, ...holes) =>
  `<Polygon><outerBoundaryIs>${outline}</outerBoundaryIs><innerBoundaryIs>${holes.join("")}</innerBoundaryIs></Polygon>`;

/** Two placemarks in two folders, of 23 and 5 square degrees. */
export const KML = `<?xml version="1.0"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Schema id="s"><SimpleField name="code" type="int"/></Schema>
<Folder><name>Land</name><Placemark><name>Forêt &amp; lac</name><description><![CDATA[<p>a<br>b]]></description>
<ExtendedData><SchemaData><SimpleData name="code">4</SimpleData></SchemaData></ExtendedData>
${polygon(ring(0, 0, 5, 5), ring(1, 1, 2, 2), ring(3, 3, 4, 4))}</Placemark></Folder>
<Folder><name>Islands</name><Folder><Placemark><name><![CDATA[007]]></name>
<ExtendedData><Data name="code"><value>5</value></Data></ExtendedData>
<MultiGeometry>${polygon(ring(6, 6, 8, 8))}${polygon(ring(9, 9, 10, 10))}</MultiGeometry></Placemark></Folder></Folder>
</Document></kml>
`;
