const SECRET_VARIABLE = /(API_KEY|TOKEN|SECRET|PASSWORD)$/i;
const SHORTEST_SECRET = 8;
const URL_CREDENTIALS = /(?<=:\/\/)[^/\s:@"]*:[^/\s@"]+(?=@)/g;
const URL_SIGNATURE =
  /(?<=[?&](?:sig|signature|key|api[-_]?key|token|x-amz-(?:signature|credential|security-token))=)[^&\s"\\]+/gi;

/** Removes the keys in the environment, and credentials and signatures in URLs, from text that others will see. */
export function redact(text: string): string {
  let clean = text.replace(URL_CREDENTIALS, "[redacted]").replace(URL_SIGNATURE, "[redacted]");
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (value.length >= SHORTEST_SECRET && SECRET_VARIABLE.test(name)) clean = clean.replaceAll(value, "[redacted]");
  }
  return clean;
}
