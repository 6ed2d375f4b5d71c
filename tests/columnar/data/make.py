"""Writes the Arrow files beside it, with pyarrow. They hold what flechette cannot write."""
import datetime, decimal, pathlib, uuid
import pyarrow as pa, pyarrow.feather as feather

here = pathlib.Path(__file__).parent

count = 30_000
long = pa.table({
    'n': [i // 50 for i in range(count)],
    's': pa.array([None if i % 7 == 0 else f'row {i % 3}' for i in range(count)]).dictionary_encode(),
})
feather.write_feather(long, here / 'lz4.feather', compression='lz4', chunksize=20_000)
feather.write_feather(long, here / 'zstd.feather', compression='zstd', chunksize=20_000)

day = datetime.date(2024, 2, 29)
kinds = pa.table({
    'view': pa.array(['short', None, 'longer than twelve bytes é'], pa.string_view()),
    'large': pa.array(['a', None, ''], pa.large_string()),
    'bytes': pa.array([b'text', None, b'\x00\xff']),
    'uuid': pa.array([uuid.UUID(int=1).bytes, None, uuid.UUID(int=2**128 - 1).bytes], pa.uuid()),
    'json': pa.array(['{"a": 1}', None, '[]'], pa.json_()),
    'u64': pa.array([2**64 - 1, None, 1], pa.uint64()),
    'i8': pa.array([-128, None, 127], pa.int8()),
    'half': pa.array([1.5, None, -2.0], pa.float32()).cast(pa.float16()),
    'd32': pa.array([decimal.Decimal('-1.25'), None, decimal.Decimal('0.01')], pa.decimal32(5, 2)),
    'd256': pa.array([decimal.Decimal('-' + '9' * 50 + '.5'), None, decimal.Decimal(0)], pa.decimal256(60, 1)),
    'date64': pa.array([day, None, datetime.date(1969, 12, 31)], pa.date64()),
    'time': pa.array([1, None, 86_399], pa.time32('s')),
    'nanos': pa.array([1_700_000_000_123_456_000, None, -1000], pa.timestamp('ns', 'Asia/Tokyo')),
    'fine': pa.array([1_700_000_000_123_456_789, None, -1], pa.timestamp('ns')),
    'duration': pa.array([90_000_001, None, -1], pa.duration('ms')),
    'category': pa.array(['x', None, 'x']).dictionary_encode(),
    'runs': pa.RunEndEncodedArray.from_arrays([2, 3], ['same', None]),
    'listview': pa.array([[1, None], None, []], pa.list_view(pa.int32())),
    'pairs': pa.array([[1.5, 2], None, [0, None]], pa.list_(pa.float64(), 2)),
    'map': pa.array([[(2, [day]), (1, None)], None, []], pa.map_(pa.int32(), pa.list_(pa.date32()))),
    'struct': pa.array([{'id': 2**63 - 1, 's': 'q"'}, None, {'id': None, 's': None}]),
    'union': pa.UnionArray.from_dense(pa.array([0, 1, 1], pa.int8()), pa.array([0, 0, 1], pa.int32()), [pa.array([5]), pa.array([None, 'u'])]),
    'nothing': pa.nulls(3),
})
feather.write_feather(kinds, here / 'kinds.arrow', compression='uncompressed')

def words(keys, entries):
    return pa.record_batch({'word': pa.DictionaryArray.from_arrays(pa.array(keys, pa.int8()), entries)})

batches = [words([0, 1], ['a', 'b']), words([2, None, 0], ['a', 'b', 'c']), words([0], ['z'])]
options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
with pa.ipc.new_stream(str(here / 'deltas.arrows'), batches[0].schema, options=options) as stream:
    for batch in batches:
        stream.write(batch)
