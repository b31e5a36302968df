export function sine(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) store<f64>(out + i, Math.sin(load<f64>(a + i)));
}

export function cosine(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) store<f64>(out + i, Math.cos(load<f64>(a + i)));
}

export function tangent(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) store<f64>(out + i, Math.tan(load<f64>(a + i)));
}

export function arcSine(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) store<f64>(out + i, Math.asin(load<f64>(a + i)));
}

export function arcCosine(bytes: usize, out: usize, a: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) store<f64>(out + i, Math.acos(load<f64>(a + i)));
}

export function arcTangent(bytes: usize, out: usize, y: usize, x: usize): void {
  for (let i: usize = 0; i < bytes; i += 8) store<f64>(out + i, Math.atan2(load<f64>(y + i), load<f64>(x + i)));
}
