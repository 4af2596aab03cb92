// What browsers have and TypeScript 4.8 does not describe.

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: 'deflate');
}
