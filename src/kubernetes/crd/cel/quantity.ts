import type { Environment } from '@marcbachmann/cel-js';
import { parseQuantity } from '../../quantity';
import { Opaque } from './values';

class Quantity extends Opaque {
  constructor(readonly thousandths: bigint) {
    super();
  }

  key(): string {
    return String(this.thousandths);
  }
}

function quantityOf(text: string): Quantity {
  const thousandths = parseQuantity(text);
  if (thousandths === undefined) throw new Error('quantity() was given no quantity');
  return new Quantity(thousandths);
}

function signOf(number: bigint): bigint {
  return BigInt(Math.sign(Number(number)));
}

export function registerQuantities(environment: Environment): void {
  environment
    .registerType('Quantity', Quantity)
    .registerFunction('isQuantity(string): bool', (text: string) => parseQuantity(text) !== undefined)
    .registerFunction('quantity(string): Quantity', quantityOf)
    .registerFunction('sign(Quantity): int', (a: Quantity) => signOf(a.thousandths))
    .registerFunction('Quantity.isInteger(): bool', (a: Quantity) => a.thousandths % 1000n === 0n)
    .registerFunction('Quantity.asInteger(): int', (a: Quantity) => a.thousandths / 1000n)
    .registerFunction('Quantity.asApproximateFloat(): double', (a: Quantity) => Number(a.thousandths) / 1000)
    .registerFunction('Quantity.compareTo(Quantity): int', (a: Quantity, b: Quantity) =>
      signOf(a.thousandths - b.thousandths),
    )
    .registerFunction(
      'Quantity.isLessThan(Quantity): bool',
      (a: Quantity, b: Quantity) => a.thousandths < b.thousandths,
    )
    .registerFunction(
      'Quantity.isGreaterThan(Quantity): bool',
      (a: Quantity, b: Quantity) => a.thousandths > b.thousandths,
    )
    .registerFunction(
      'Quantity.add(Quantity): Quantity',
      (a: Quantity, b: Quantity) => new Quantity(a.thousandths + b.thousandths),
    )
    .registerFunction(
      'Quantity.sub(Quantity): Quantity',
      (a: Quantity, b: Quantity) => new Quantity(a.thousandths - b.thousandths),
    );
}
